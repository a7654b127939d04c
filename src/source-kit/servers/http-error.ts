/** A request that failed for good. Its message holds no secret. */
export class HttpError extends Error {
  /** Absent when no answer came. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.name = "HttpError";
    this.status = status;
  }
}

/** What to do about a status, as a sentence after a space. */
export function adviceOn(status: number): string {
  if (status === 401) return " Check the source's credentials.";
  if (status === 403) return " The source's account lacks the permission to read this.";
  return status >= 300 && status < 400 ? " Redirects are not followed: set url to the final address." : "";
}

/** The request's result, or undefined where it was refused with one of these statuses. */
export async function unlessAnswered<T>(statuses: readonly number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof HttpError && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  }
}
