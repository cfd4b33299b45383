import { renderDiagnostic, type Diagnostic } from '../documents/diagnostic.js';

export interface Output {
  write(text: string, written?: () => void): unknown;
  readonly isTTY?: boolean;
}

/** All that a command takes from its process, so that a test can run it in its own. */
export interface Io {
  readonly stdout: Output;
  readonly stderr: Output;
  /** Standard output that never makes the writer wait. The default is `stdout`. */
  openLog?(): Output;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** For a command that runs until told to stop. Asking for it takes over the first SIGINT and SIGTERM. */
  stopSignal(): AbortSignal;
  /** For a command that judges many objects and then exits: sets the process up for seconds of work, not days. */
  tuneForBatch?(): void;
}

export function printDiagnostics(io: Io, diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length > 0) io.stderr.write(`${diagnostics.map(renderDiagnostic).join('\n')}\n`);
}
