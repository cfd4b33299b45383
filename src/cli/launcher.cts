// Runs the bundled command from V8's code cache. It is CommonJS, since Node takes longer to start an ES module.
import buffer = require('node:buffer');
import fs = require('node:fs');
import vm = require('node:vm');

/** One function expression, which takes what a CommonJS module would be given. */
const COMMAND = `${__dirname}/command.js`;
const CACHE = `${__dirname}/command.cache`;

/** V8 ignores a cache that another version of it made, and then compiles as usual. */
function start({ saveCache = false } = {}): void {
  const bytes = fs.readFileSync(COMMAND);
  const source = bytes.toString(buffer.isAscii(bytes) ? 'latin1' : 'utf8');
  const cachedData = fs.existsSync(CACHE) ? fs.readFileSync(CACHE) : undefined;
  const script = new vm.Script(source, { filename: COMMAND, cachedData });
  if (saveCache) process.on('exit', () => fs.writeFileSync(CACHE, script.createCachedData()));
  (script.runInThisContext() as (load: NodeJS.Require, folder: string) => void)(require, __dirname);
}

if (require.main === module) start();
export = { start };
