import type { Overload } from './declarations/signature.js';
import { isDynamic, type Inference } from './inference.js';
import { formatCall, wording, type Wording } from './problems.js';
import { DYN, formatType, sameType, type CelType } from './types.js';

const MAX_SUGGESTED = 4;

/** The result of a call, which is `dyn` when overloads with different results fit, and undefined when none does. */
export function resultOf(
  overloads: readonly Overload[],
  member: boolean,
  args: readonly CelType[],
  inference: Inference,
): CelType | undefined {
  let result: CelType | undefined;
  for (const overload of overloads) {
    if (overload.member !== member || overload.parameters.length !== args.length) continue;
    const [declared = DYN, ...parameters] = inference.instantiate([overload.result, ...overload.parameters]);
    if (!inference.fit(args, parameters)) continue;
    const candidate = inference.resolve(declared);
    if (!result) result = candidate;
    else if (!isDynamic(result) && !sameType(result, candidate)) result = DYN;
  }
  return result;
}

/** Shows the call beside the overloads that come closest to it. */
export function mismatch(
  name: string,
  member: boolean,
  args: readonly CelType[],
  overloads: readonly Overload[],
): Wording {
  const likeness = ({ parameters }: Overload): number =>
    parameters.filter((type, i) => type.name === args[i]?.name).length + Number(parameters[0]?.name === args[0]?.name);
  const best = Math.max(...overloads.map(likeness));
  const closest = overloads.filter((overload) => likeness(overload) === best).slice(0, MAX_SUGGESTED);
  return wording.noOverload(
    formatCall(name, member, args.map(formatType)),
    closest.map((overload) => `\`${formatCall(name, overload.member, overload.parameters.map(formatDeclared))}\``),
  );
}

function formatDeclared(type: CelType): string {
  if (type.kind === 'variable') return type.name;
  return type.parameters.length > 0
    ? `${type.name}(${type.parameters.map(formatDeclared).join(', ')})`
    : formatType(type);
}
