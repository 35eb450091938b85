import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { afterAll, beforeAll } from "@jest/globals";

/** Counts the connections to a port on loopback, and hangs up on each. */
export function useListener() {
  let calls = 0;
  const server = createServer((socket) => {
    calls += 1;
    socket.destroy();
  });
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterAll(() => once(server.close(), "close"));
  const port = () => (server.address() as AddressInfo).port;
  return { calls: () => calls, port, clientConfig: () => ({ url: `https://127.0.0.1:${port()}` }) };
}
