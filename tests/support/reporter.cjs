const { reporters } = require("mocha");

/** Mocha's `spec` report, with each failure's reason as it happens, and closed by one line with all three counts. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    // The suite is long, and Mocha keeps the reasons for its end.
    runner.on("fail", (_, error) => console.log(String(error.stack ?? error.message).slice(0, 3000)));
    runner.once("end", () => {
      const { passes, failures, pending } = this.stats;
      console.log(`${passes} passed, ${failures} failed, ${pending} skipped`);
    });
  }
};
