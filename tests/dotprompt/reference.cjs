// Renders with npm's dotprompt: one request on each line of standard input, and one answer for each.
const { Dotprompt } = require("dotprompt");
const { createInterface } = require("node:readline");

async function main() {
  for await (const line of createInterface({ input: process.stdin })) {
    const { source, partials, input, messages } = JSON.parse(line);
    const answer = await new Dotprompt({ partials })
      .render(source, { input, messages })
      .catch((error) => ({ error: String(error) }));
    console.log(JSON.stringify(answer));
  }
}

main();
