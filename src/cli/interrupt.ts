let controller: AbortController | undefined;

/**
 * Aborts on Ctrl-C, SIGTERM or a closed terminal. Calling this takes over those signals, so the caller must stop
 * its work when it aborts; the command then exits 130.
 */
export function interruptSignal(): AbortSignal {
  if (controller === undefined) {
    const created = (controller = new AbortController());
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => created.abort());
  }
  return controller.signal;
}

export function wasInterrupted(): boolean {
  return controller?.signal.aborted ?? false;
}
