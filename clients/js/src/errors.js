/** `code` is one of the protocol's, or `connection_lost`, `bad_server` or `failed`. */
export class ServerError extends Error {
  name = "ServerError";
  code;
  /** The message without the code, to show to people. */
  text;

  constructor(code, message) {
    super(`${message} (${code})`);
    this.code = code;
    this.text = message;
  }
}

export function checkLength(length, limit) {
  if (length > limit)
    throw new RangeError(`a frame of ${length} bytes is over the limit, ${limit}`);
}
