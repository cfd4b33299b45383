export { jsonPatchFunctions, kubernetesFunctions } from './kubernetes.js';
export { declare, type Declarations } from './signature.js';
export { tollgateFunctions } from './tollgate.js';
