import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The parts of src/, lowest first. Each may import only those before it. */
const layers = [
  'documents',
  'cel',
  'kubernetes',
  'formats',
  'compiler',
  'engine',
  'cluster',
  'webhook',
  'audit',
  'testing',
  'index.js',
  'cli',
];

const layerRules = layers.slice(0, -1).map((layer, position) => {
  const regex = `^\\.\\.?/(\\.\\./)*(${layers.slice(position + 1).join('|')})(\\x2f|$)`.replaceAll('/', '\\x2f');
  const message = `src/${layer} may import only the layers below it.`;
  return {
    files: [layer === 'index.js' ? 'src/index.ts' : `src/${layer}/**`],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ regex, message }] }],
      'no-restricted-syntax': ['error', { selector: `ImportExpression[source.value=/${regex}/]`, message }],
    },
  };
});

export default [
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { languageOptions: { globals: globals.node } },
  { files: ['src/**', 'wasm/**'], rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' } },
  // AssemblyScript's literals are 64-bit integers, not doubles.
  { files: ['wasm/**'], rules: { 'no-loss-of-precision': 'off' } },
  { files: ['**/*.cts'], rules: { '@typescript-eslint/no-require-imports': ['error', { allowAsImport: true }] } },
  ...layerRules,
];
