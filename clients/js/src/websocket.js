// The transport for a URL: JSON over a WebSocket, which needs no library.

import { checkLength } from "./errors.js";
import { LIMITS } from "./protocol.js";

function encode(message) {
  const text = JSON.stringify(message);
  checkLength(new TextEncoder().encode(text).length, LIMITS.CLIENT_FRAME_BYTES_MAX);
  return text;
}

/** `address` is the socket's own URL, or the viewer's. */
export function webSocketTransport(address, { WebSocket = globalThis.WebSocket }) {
  if (!WebSocket) throw new TypeError("a URL needs Node 22, or the `WebSocket` option");
  const url = new URL(address);
  if (url.pathname.endsWith("/")) url.pathname += "ws";
  url.protocol = url.protocol.replace("http", "ws");
  url.hash = "";

  function open({ received, lost }) {
    const socket = new WebSocket(url.href, "wayfield.json");
    const early = [];
    socket.onopen = () => early.splice(0).forEach((text) => socket.send(text));
    socket.onmessage = ({ data }) => received(() => [JSON.parse(data)]);
    socket.onerror = () => lost(`${url.host} is not answering`);
    socket.onclose = () => lost(`${url.host} closed the connection`);
    return {
      write: (text) =>
        socket.readyState === WebSocket.CONNECTING ? early.push(text) : socket.send(text),
      close: () => socket.close(),
    };
  }
  return { encode, open };
}
