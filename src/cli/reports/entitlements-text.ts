import type { Entitlements, Permission } from '../../audit/entitlements.js';
import { printable } from '../../documents/diagnostic.js';
import type { Colours } from '../terminal.js';
import { tableOf } from './table.js';

export function entitlementsAsText(found: Entitlements, colours: Colours): string {
  const { user, namespace, grants, taints, pools, notes } = found;
  const table = (header: string[], rows: string[][]): string => (rows.length ? tableOf(header, rows, colours) : '');
  const blocks = [
    colours.bold(printable(`${user} in namespace ${namespace}`)),
    table(
      ['POOL', 'TAINT', 'MAY USE', 'WHY'],
      pools.map((pool) => [`${pool.policy}/${pool.name}`, taintText(pool.taint), ...permissionCells(pool)]),
    ),
    table(
      ['TAINT', 'NODES', 'MAY USE', 'WHY'],
      taints.map((taint) => [taintText(taint), String(taint.nodes), ...permissionCells(taint)]),
    ),
    table(
      ['GRANT', 'FROM'],
      grants.map(({ name, reason }) => [grantText(name), reason]),
    ) || 'No toleration is granted here.',
    notes.map((note) => `${colours.yellow('note')}: ${printable(note)}`).join('\n'),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function taintText({ key, value, effect }: Entitlements['pools'][number]['taint']): string {
  return `${key}${value && `=${value}`}:${effect}`;
}

function permissionCells({ allowed, reason }: Permission): string[] {
  return [allowed === null ? 'unknown' : allowed ? 'yes' : 'no', reason];
}

function grantText(name: string | null): string {
  if (name === null) return '(every name)';
  return name === '*' ? '* (only a toleration with no key)' : name;
}
