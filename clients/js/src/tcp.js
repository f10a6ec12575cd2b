// The transport for HOST:PORT: msgpack frames over TCP or TLS. Only Node loads this file.

import net from "node:net";
import tls from "node:tls";

import { encodeFrame, FrameReader } from "./frames.js";

export function tcpTransport(address, options) {
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(address) ?? [];
  if (!host) throw new TypeError(`the address must be HOST:PORT or a URL, not ${address}`);
  const peer = { host, port: Number(port) };

  function open({ received, lost }) {
    const socket = options.tls ? tls.connect({ ...peer, ...options.tls }) : net.connect(peer);
    const reader = new FrameReader();
    socket.setNoDelay();
    socket.on("data", (chunk) => received(() => reader.feed(chunk)));
    socket.on("error", (error) => lost(`${address}: ${error.message || error.code}`));
    socket.on("close", () => lost(`${address} closed the connection`));
    return { write: (frame) => socket.write(frame), close: () => socket.destroy() };
  }
  return { encode: encodeFrame, open };
}
