// Plays Docker for the real kind, up to where kind has written the node's kubeadm configuration. It runs nothing.
import fs from "node:fs";
import path from "node:path";

const { HOME = "" } = process.env;
const args = process.argv.slice(2);
const command = args.join(" ");
const container = path.join(HOME, "container");
fs.appendFileSync(path.join(HOME, "calls"), `${JSON.stringify(args)}\n`);

if (command === "-v") console.log("Docker version 28.0.0, build stand-in");
else if (command.startsWith("info --format {{json .}}")) console.log('{"CgroupDriver":"systemd","CgroupVersion":"2"}');
else if (command.startsWith("network ls")) console.log("0123456789ab");
else if (args[0] === "run") fs.writeFileSync(container, `${args[args.indexOf("--name") + 1]}\n`);
else if (args[0] === "ps" && fs.existsSync(container)) process.stdout.write(fs.readFileSync(container));
else if (args[0] === "rm") fs.rmSync(container);
else if (args[0] === "logs") console.log("Reached target Multi-User System.");
else if (command.includes("io.x-k8s.kind.role")) console.log("control-plane");
else if (command.includes("IPAddress")) console.log("172.18.0.2,");
else if (command.endsWith("cat /kind/version")) console.log("v1.34.3");
else if (command.endsWith("/kind/kubeadm.conf") && args.includes("cp"))
  fs.writeFileSync(path.join(HOME, "kubeadm.conf"), fs.readFileSync(0));
else if (command.includes("kubeadm init")) process.exit(1);
