// `pulumi install` wants the program to exist before it runs the npm install that compiles it.
module.exports = require("../dist/stacks/main.js");
