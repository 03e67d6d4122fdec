// The adapter protocol, for the Node adapters here.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

// The packages are installed in the working directory, not beside this file.
export const load = createRequire(`${process.cwd()}/`);
export const host = process.env.NETCONFORM_HOST;
export const port = Number(process.env.NETCONFORM_PORT);

export async function serve(operations) {
  for await (const line of createInterface({ input: process.stdin })) {
    const operation = JSON.parse(line);
    const result = await operations[operation.op]?.(operation).then(
      (value) => ({ ok: true, value }),
      (error) => ({ ok: false, error: String(error) }),
    );
    console.log(JSON.stringify(result ?? { unsupported: true }));
  }
}
