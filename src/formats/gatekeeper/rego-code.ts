// A template's Rego, compiled to a module that its constraints delegate to.
import { InputError, throwIfErrors, type Diagnostic } from '../../documents/diagnostic.js';
import { stringAt, valueAt, type Path } from '../../documents/json.js';
import { checkSchema } from '../../documents/schema.js';
import { checkModule, entrypointOf, readsAuthor } from '../rego/delegation.js';
import { constraintInput } from '../rego/inputs.js';
import type { RegoCompiler } from '../rego/opa.js';
import { mentions, outlineAt, readingsOf, type Outline } from '../rego/outline.js';
import { reaches } from '../rego/packages.js';
import type { RegoSettings } from '../rego/settings.js';
import { inventoryOf } from './inventory.js';
import { REGO_SOURCE } from './schemas.js';
import type { GatekeeperSettings } from './settings.js';
import { TARGET, type Template, type TemplateCode } from './template.js';

/** Anything else in `data` is undefined, so a rule that reads it would never fire. */
function strayData(outlines: Outline[]): Diagnostic[] {
  return readingsOf(outlines, 'data')
    .filter(({ rest }) => rest[0] !== 'inventory' && !outlines.some((outline) => reaches(rest, outline.package)))
    .map(({ position }) => ({
      severity: 'error',
      message: "this is neither in `data.inventory` nor in one of the template's `libs`",
      position: position(),
    }));
}

export async function compileRego(
  { document, kind }: Template,
  path: Path,
  { synced }: GatekeeperSettings,
  compiler: RegoCompiler,
): Promise<TemplateCode> {
  if (path !== TARGET) throwIfErrors(checkSchema(document, path, REGO_SOURCE));
  const main = outlineAt(document, [...path, 'rego']);
  const libs = (valueAt(document.value, [...path, 'libs']) ?? []) as string[];
  const outlines = [main, ...libs.map((_, index) => outlineAt(document, [...path, 'libs', index]))];

  const violation = main.rules.find(({ name }) => name === 'violation');
  const position = main.source.locate(violation?.offset ?? 0);
  if (!violation) throw new InputError([{ severity: 'error', message: 'the Rego has no `violation` rule', position }]);
  const entrypoint = entrypointOf([...main.package, 'violation']);
  const bytes = await compiler.compile({
    sources: outlines.map(({ source }) => source),
    entrypoints: [entrypoint],
    version: stringAt(document.value, [...path, 'version']) === 'v1' ? 'v1' : 'v0',
    position,
  });
  const { key } = checkModule(bytes, outlines, position);
  throwIfErrors(strayData(outlines));
  const shared = {
    query: { entrypoint, path: [] },
    collections: inventoryOf(document, outlines, synced),
    needsAuthor: readsAuthor(outlines),
  };

  return {
    modules: { [key]: bytes },
    names: (word) => mentions(outlines, word),
    lower({ parameters, actions }) {
      const settings: RegoSettings = { ...shared, input: constraintInput(parameters, outlines) };
      const body = { type: 'delegate', module: key, settings } as const;
      const rules = [{ name: kind, position, actions, conditions: [], definitions: [], body }];
      return { failurePolicy: 'Fail', conditions: [], definitions: [], rules };
    },
  };
}
