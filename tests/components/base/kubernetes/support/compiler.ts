import { join } from "node:path";
import ts from "typescript";
import { projectRoot } from "../../../../support/shared-data";

export const typesFolder = join(projectRoot, "components", "base", "kubernetes");

/**
 * A program with the project's compiler options.
 * @param texts The text of files by path, in place of what is on disk or beside it.
 */
export function compile(roots, texts = {}) {
  const { config } = ts.readConfigFile(join(projectRoot, "tsconfig.json"), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, projectRoot);
  const settings = { ...options, incremental: false, declaration: false, noEmit: true, types: [] };
  const host = ts.createCompilerHost(settings);
  host.readFile = (path) => texts[path] ?? ts.sys.readFile(path);
  host.fileExists = (path) => path in texts || ts.sys.fileExists(path);
  host.directoryExists = (path) =>
    ts.sys.directoryExists(path) || Object.keys(texts).some((file) => file.startsWith(`${path}/`));
  return ts.createProgram(roots, settings, host);
}

export function errorsIn(program, path) {
  const file = program.getSourceFile(path);
  return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(({ messageText }) =>
    ts.flattenDiagnosticMessageText(messageText, "\n"),
  );
}
