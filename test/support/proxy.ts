import { once } from "node:events";
import http from "node:http";
import { type AddressInfo, connect } from "node:net";

/** A proxy on loopback. It notes each request, and passes it to the port that it names on loopback. */
export async function serveProxy({ refusesTunnels = false } = {}) {
  const requests: string[] = [];
  const logins: (string | undefined)[] = [];
  const server = http.createServer((request, response) => {
    const { method, headers, url = "" } = request;
    requests.push(`${method} ${url}`);
    logins.push(headers["proxy-authorization"]);
    const { port, pathname, search } = new URL(url);
    const onward = http.request({ host: "127.0.0.1", port, path: pathname + search, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    request.pipe(onward).on("error", () => response.writeHead(502).end());
  });
  server.on("connect", ({ url = "" }, socket) => {
    requests.push(`CONNECT ${url}`);
    socket.on("error", () => {});
    if (refusesTunnels) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const onward = connect(Number(url.split(":").at(-1)), "127.0.0.1").on("error", () => socket.destroy());
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(onward).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, requests, logins, close: () => server.close().closeAllConnections() };
}
