export { ServerError } from "./errors.js";
export { connect } from "./game.js";
export { lobby } from "./lobby.js";
export * as protocol from "./protocol.js";
export { bytesOf } from "./table.js";
export { stockOf, ViewReader } from "./view.js";
