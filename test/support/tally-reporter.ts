/** Ends the run with one plain tally, names the suites that did not run, and makes a skip fail CI. */
export default class TallyReporter {
  onTestRunEnd(modules) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const inState = (state) => tests.filter((test) => test.result().state === state);
    const skipped = inState('skipped');
    const suites = new Set(skipped.map((test) => test.parent.fullName ?? test.fullName));
    if (process.env.CI && skipped.length > 0) process.exitCode = 1;
    if (suites.size > 0) console.log(`Did not run here:\n${[...suites].map((name) => `  ${name}`).join('\n')}`);
    const brokenFiles = modules.filter((module) => module.errors().length > 0).length;
    console.log(`${inState('passed').length} passed, ${inState('failed').length + brokenFiles} failed`);
  }
}
