import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

export const LOOPBACK = "127.0.0.1";

export interface Ports {
  etcdClient: number;
  etcdPeer: number;
  apiServer: number;
}

/** Holds every port open until all are chosen, so that no port is chosen twice. */
export async function freePorts(): Promise<Ports> {
  const holders = [createServer(), createServer(), createServer()] as const;
  try {
    await Promise.all(holders.map((holder) => once(holder.listen(0, LOOPBACK), "listening")));
    const portOf = (index: 0 | 1 | 2): number => (holders[index].address() as AddressInfo).port;
    return { etcdClient: portOf(0), etcdPeer: portOf(1), apiServer: portOf(2) };
  } finally {
    await Promise.all(holders.map((holder) => once(holder.close(), "close")));
  }
}

/** `where` is a loopback port or the path of a Unix socket. */
export function isListening(where: number | string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(typeof where === "string" ? { path: where } : { port: where, host: LOOPBACK }, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on("error", () => resolve(false));
  });
}
