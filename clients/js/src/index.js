export { ServerError } from "./connection.js";
export { connect } from "./game.js";
