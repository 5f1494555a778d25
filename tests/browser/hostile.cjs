// Markup in every place that holds users' text, from `hostile` in `tests/cli/site.rs`.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { site, top, visit } = require("./browse.cjs");

/** @param {import("playwright-core").Page} page */
async function assertInert(page) {
  assert.equal(await page.locator("img, iframe, style, [onerror], script:not([src])").count(), 0, page.url());
  const schemes = await page.evaluate(() => [...document.links].map((link) => link.protocol));
  assert.deepEqual(schemes.filter((scheme) => !["file:", "mailto:"].includes(scheme)), [], page.url());
}

// The escaping must hold without the policy's help.
visit(
  "hostile text stays text on every page",
  "index.html",
  async (page) => {
    const pages = fs.readdirSync(site, { recursive: true }).map(String).filter((name) => name.endsWith(".html"));
    assert(pages.length > 10);
    for (const name of pages) {
      await page.goto(top + name);
      await assertInert(page);
    }
    await page.goto(`${top}search.html?q=${encodeURIComponent("<img src=x onerror=alert(1)>")}`);
    assert.match(await page.locator("#results").innerText(), /<img src=x onerror=alert\(1\)>/);
    await assertInert(page);
    await page.goto(`${top}graph.html#<img src=x onerror=alert(1)>`);
    for (const node of await page.locator(".node").all()) {
      await node.click();
      await assertInert(page);
    }
    assert.match(await page.locator("#canvas").innerText(), /<script>alert\(1\)<\/script>/);
  },
  { bypassCSP: true },
);

visit("the policy would stop markup that got through", "index.html", async (page) => {
  page.removeAllListeners("console");
  const stopped = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        Object.assign(new Image(), { src: "assets/site.css" });
        setTimeout(resolve, 60_000, "nothing");
      }),
  );
  assert.equal(stopped, "img-src");
});
