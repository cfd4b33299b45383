// Gatekeeper's own settings, Config and SyncSet, where they bear on a verdict.
import type { SourceDocument } from '../../documents/document.js';
import { checkSchema } from '../../documents/schema.js';
import { apiVersionOf } from '../../kubernetes/resources.js';
import { withoutNulls } from '../admission/nulls.js';
import type { Report } from '../format.js';
import { CONFIG_SPEC, SYNC_SET_SPEC } from './schemas.js';

export interface SyncedKind {
  apiVersion: string;
  kind: string;
}

export interface GatekeeperSettings {
  /** The kinds in `data.inventory`. Absent when no document says which they are. */
  synced?: SyncedKind[];
  /** Namespaces that the webhook leaves alone. */
  excludedNamespaces: string[];
}

type WrittenKind = { group?: string; version: string; kind: string };
interface Spec {
  gvks?: WrittenKind[];
  sync?: { syncOnly?: WrittenKind[] };
  match?: { excludedNamespaces?: string[]; processes?: string[] }[];
}

export function settingsOf(documents: readonly SourceDocument[], report: Report): GatekeeperSettings {
  const settings: GatekeeperSettings = { excludedNamespaces: [] };
  for (const document of documents.map(withoutNulls)) {
    const { kind, spec = {} } = document.value;
    const mistakes = checkSchema(document, ['spec'], kind === 'Config' ? CONFIG_SPEC : SYNC_SET_SPEC, spec);
    mistakes.forEach(report);
    if (mistakes.length > 0) continue;
    const { gvks, sync, match } = spec as Spec;
    const kinds = (gvks ?? sync?.syncOnly)?.map(({ group = '', version, kind }) => ({
      apiVersion: apiVersionOf({ group, version }),
      kind,
    }));
    if (kinds) settings.synced = [...(settings.synced ?? []), ...kinds];
    for (const { excludedNamespaces, processes } of match ?? []) {
      if (processes?.includes('*') || processes?.includes('webhook')) {
        settings.excludedNamespaces.push(...(excludedNamespaces ?? []));
      }
    }
  }
  return settings;
}
