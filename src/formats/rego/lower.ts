// Plain Rego, as conftest and OPA webhooks run it: from source files, or from bundles that are compiled already.
import { InputError } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { getKey, isObject, setKey, stringAt, type JsonObject } from '../../documents/json.js';
import type { Lower, Report } from '../format.js';
import type { RuleGroup } from '../rules.js';
import { readBundle } from './bundle.js';
import { compiledOutlines } from './compiled-outline.js';
import { checkModule, entrypointOf, reporting, type CheckedModule } from './delegation.js';
import { regoDocument } from './files.js';
import { groupOf } from './group.js';
import { RegoCompiler } from './opa.js';
import { outlineAt } from './outline.js';
import { packagesOf, unusedPackages, VERDICT_RULE } from './packages.js';

interface Lowered {
  module: CheckedModule;
  groups: RuleGroup[];
}

/** Throws InputError where two files give one place a value. */
function addData(whole: JsonObject, part: JsonObject, document: SourceDocument, path = 'data'): void {
  for (const [key, value] of Object.entries(part)) {
    const present = getKey(whole, key);
    if (present === undefined) setKey(whole, key, structuredClone(value));
    else if (isObject(present) && isObject(value)) addData(present, value, document, `${path}.${key}`);
    else {
      const message = `another file gives \`${path}.${key}\` too`;
      throw new InputError([{ severity: 'error', message, position: document.locate([]) }]);
    }
  }
}

/** All the files are compiled together, since any of them may import any other. */
async function lowerSources(files: SourceDocument[], dataFiles: SourceDocument[], report: Report): Promise<Lowered> {
  const data: JsonObject = {};
  for (const document of dataFiles) addData(data, document.value.content as JsonObject, document);
  const outlines = files.map((file) => outlineAt(file, ['content']));
  const packages = packagesOf(outlines, report);
  if (!packages[0]) throw new InputError(`the Rego has no ${VERDICT_RULE}`);
  const { position } = packages[0];
  const entrypoints = packages.flatMap(({ path, rules, hasExceptions }) =>
    [...rules.map(({ name }) => name), ...(hasExceptions ? ['exception'] : [])].map((name) =>
      entrypointOf([...path, name]),
    ),
  );
  const bytes = await new RegoCompiler().compile({
    sources: outlines.map(({ source }) => source),
    entrypoints,
    position,
  });
  const module = checkModule(bytes, outlines, position);
  unusedPackages(outlines, packages).forEach((warning) => report(warning));
  return { module, groups: packages.map((own) => groupOf(own, module, data, report)) };
}

function lowerBundle(document: SourceDocument, report: Report): Lowered {
  const {
    module: bytes,
    data,
    sources,
  } = readBundle(Buffer.from(stringAt(document.value, ['content']) ?? '', 'base64'));
  const written = sources.map(({ name, text }) =>
    outlineAt(regoDocument(text, `${document.file}/${name}`), ['content']),
  );
  const outlines = [...written, ...compiledOutlines(bytes, written, document.locate([]))];
  const module = checkModule(bytes, outlines, document.locate([]));
  const groups = packagesOf(outlines, report)
    .map((own) => groupOf(own, module, data, report))
    .filter(({ rules }) => rules.length > 0);
  if (groups.length === 0)
    throw new InputError(`no entrypoint of the bundle is a ${VERDICT_RULE}, or a package with one`);
  return { module, groups };
}

export const lowerRego: Lower = async (documents, { report }) => {
  const ofKind = (kind: string): SourceDocument[] => documents.filter(({ value }) => value.kind === kind);
  const files = ofKind('RegoFile');
  const parts = [
    files[0] && (await reporting(report, files[0].locate([]), () => lowerSources(files, ofKind('RegoData'), report))),
  ];
  for (const bundle of ofKind('RegoBundle')) {
    parts.push(await reporting(report, bundle.locate([]), async () => lowerBundle(bundle, report)));
  }
  const lowered = parts.filter((part) => part !== undefined);
  return {
    groups: lowered.flatMap(({ groups }) => groups),
    modules: Object.fromEntries(lowered.map(({ module }) => [module.key, module.bytes])),
  };
};
