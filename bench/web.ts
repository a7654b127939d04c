import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Library from "../src/index.ts";
import { LAPTOP, openBrowser } from "../test/live/browser.ts";
import { HEADWATER, percentile } from "./measure.ts";
import { inScratch } from "./scratch.ts";

const [LAYERS, WIDE, DEPENDANTS, REPEATS] = [20, 15, 5000, 7];

function estate(): string {
  const layers = Array.from({ length: LAYERS * WIDE }, (_, n) => {
    const [layer, place] = [Math.floor(n / WIDE), n % WIDE];
    const from =
      layer === 0
        ? "s.root"
        : `s.t${(layer - 1) * WIDE + place} join s.t${(layer - 1) * WIDE + ((place * 7 + layer) % WIDE)} b using (id)`;
    return `create view s.t${n} as select id from ${from};`;
  });
  const readers = Array.from(
    { length: DEPENDANTS },
    (_, n) => `create ${n % 3 ? "view" : "table"} s.reader${n} as select id from s.hub;`,
  );
  return [...layers, ...readers].join("\n");
}

/** To the frame that shows the graph, in a new tab with nothing cached: from the app's request, and from the page's. */
export function benchWeb(): Promise<void> {
  return inScratch(async (folder) => {
    const { openHeadwater, serve }: typeof Library = await import(
      pathToFileURL(join(dirname(HEADWATER), "index.js")).href
    );
    writeFileSync(join(folder, "estate.sql"), estate());
    const headwater = await openHeadwater({ folder });
    await headwater.scan({ paths: ["estate.sql"], dialect: "postgres" }).finally(() => headwater.close());
    const [server, browser] = [await serve({ folder, port: 0, logLevel: "silent" }), await openBrowser()];
    const cases = [
      ["one node, the app's own start", "/graph?name=root&down=0"],
      [`${LAYERS * WIDE + 1} nodes`, "/graph?name=root&down=1000"],
      [`a hub with ${DEPENDANTS} dependants`, "/graph?name=hub"],
    ];
    try {
      for (const [name, path] of cases) {
        const [times, draws]: [number[], number[]] = [[], []];
        let drawn = "";
        for (let repeat = 0; repeat < REPEATS; repeat++) {
          const page = await browser.newPage({ viewport: LAPTOP });
          await page.goto(server.url + path, { waitUntil: "commit" });
          const ready = path?.endsWith("=0") ? ".box" : ".react-flow__edge";
          const painted = `new Promise((done) => { const look = () => document.querySelector("${ready}") ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look); requestAnimationFrame(look); })`;
          const end = Number(await page.evaluate(painted));
          const asked =
            'performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/drawing")).startTime';
          times.push(end);
          draws.push(end - Number(await page.evaluate(asked)));
          drawn = `${await page.locator(".box").count()} boxes, ${await page.locator(".react-flow__edge").count()} edges`;
          await page.close();
        }
        const [draw, whole] = [draws, times].map((all) => percentile(all, 0.5).toFixed(0));
        console.log(`  ${name} (${drawn}): drawn in ${draw} ms; ${whole} ms with loading the app`);
      }
    } finally {
      await Promise.all([browser.close(), server.close()]);
    }
  });
}
