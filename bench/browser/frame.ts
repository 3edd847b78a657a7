// usage: node frame.ts URL scalar|image LAST
// Prints a line once message 0 shows, and after message LAST, as JSON, when each number was drawn.

import { Observer, withBrowser } from "./observer.ts";

const [url = "", kind, last] = process.argv.slice(2);

await withBrowser(async (browser) => {
  const probe = kind === "image" ? "image's corner" : "greatest plotted";
  const observer = await Observer.open(browser, url, probe);
  await observer.firstAbove(-1);
  console.log("ready");
  await observer.firstAbove(Number(last) - 1);
  console.log(JSON.stringify((await observer.observed()).sightings));
});
