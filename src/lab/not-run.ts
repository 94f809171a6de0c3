/** Ends a check that can give no verdict, from however deep inside it. */
export class NotRun extends Error {
  readonly status: 'inapplicable' | 'untestable';

  constructor(status: 'inapplicable' | 'untestable', reason: string) {
    super(reason);
    this.status = status;
  }
}

/** The claim is about something that this server does not have. */
export function inapplicable(reason: string): never {
  throw new NotRun('inapplicable', reason);
}

/** The claim applies, and we could not find out. */
export function untestable(reason: string): never {
  throw new NotRun('untestable', reason);
}
