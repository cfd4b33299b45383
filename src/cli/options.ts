// The options that several commands share.
import { InvalidArgumentError, Option } from 'commander';

/** The parser of an option that may be given more than once. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, notEmpty(value)];
}

/** An empty value is most often a shell variable that was never set. */
export function notEmpty(value: string): string {
  if (value === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

/** Gives `policies?: string[]`. */
export function policiesOption(): Option {
  return new Option(
    '-p, --policies <path>',
    'a policy file, a folder of them or a built module (repeatable)',
  ).argParser(repeated);
}

/** Gives `context?: string[]`. */
export function contextOption(): Option {
  const description = 'a file or folder that stands for the cluster: RBAC, namespaces, any object (repeatable)';
  return new Option('--context <path>', description).argParser(repeated);
}

/** Gives `as?: string`. */
export function asOption(): Option {
  return new Option('--as <user>', 'the user to act as').argParser(notEmpty);
}

/** Gives `asGroup?: string[]`. */
export function asGroupOption(): Option {
  return new Option('--as-group <group>', 'a group of that user (repeatable)').argParser(repeated);
}

/** Gives `namespace?: string`. */
export function namespaceOption(description = 'the namespace of objects that name none'): Option {
  return new Option('-n, --namespace <name>', description).argParser(notEmpty);
}

/** Gives `output`, which is the first of `formats` unless another is chosen. */
export function outputOption(formats: readonly string[]): Option {
  return new Option('-o, --output <format>', 'the form of the report').choices(formats).default(formats[0]);
}
