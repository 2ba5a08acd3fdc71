/** Finds, with ts-morph, the objects in an author's file that hold the handlers, and their keys. */
import { dirname, resolve } from "node:path"
import { Node, type ObjectLiteralExpression, type SourceFile, SyntaxKind } from "ts-morph"

/** The object literal that a node is, or names in its own file; none for a call, say. */
export const literalOf = (
  node: Node | undefined,
  hops = 0,
): ObjectLiteralExpression | undefined => {
  if (node === undefined || Node.isObjectLiteralExpression(node)) return node
  if (
    Node.isSatisfiesExpression(node) ||
    Node.isAsExpression(node) ||
    Node.isParenthesizedExpression(node)
  ) {
    return literalOf(node.getExpression(), hops)
  }
  if (Node.isPropertyAssignment(node)) return literalOf(node.getInitializer(), hops)
  const isName = Node.isIdentifier(node) || Node.isShorthandPropertyAssignment(node)
  // The bound ends `const a = b, b = a`.
  if (!isName || hops > 8) return undefined
  const variable = node.getSourceFile().getVariableDeclaration(node.getText())
  return literalOf(variable?.getInitializer(), hops + 1)
}

export const defaultExportOf = (file: SourceFile): Node | undefined => {
  for (const declaration of file.getExportDeclarations()) {
    const named = declaration
      .getNamedExports()
      .find((each) => (each.getAliasNode() ?? each.getNameNode()).getText() === "default")
    if (named) return declaration.hasModuleSpecifier() ? declaration : named.getNameNode()
  }
  return file.getExportAssignments()[0]?.getExpression()
}

/** `undefined` for a spread, or a key that is only known at run time. */
export const keyOf = (member: Node): string | undefined => {
  const name = Node.hasName(member) ? member.getNameNode() : undefined
  if (Node.isIdentifier(name)) return name.compilerNode.text
  const literal = Node.isComputedPropertyName(name) ? name.getExpression() : name
  return Node.isLiteralExpression(literal) ? literal.getLiteralText() : undefined
}

const localImportsOf = (file: SourceFile): Array<string> =>
  file
    .getImportStringLiterals()
    .map((literal) => literal.getLiteralText())
    .filter((specifier) => specifier.startsWith("."))
    .map((specifier) => resolve(dirname(file.getFilePath()), specifier).replace(/\.[jt]s$/, ""))
    .flatMap((stem) => [`${stem}.ts`, `${stem}/index.ts`])

const isFunctionMember = (node: Node): boolean =>
  Node.isMethodDeclaration(node) ||
  (Node.isPropertyAssignment(node) &&
    /^(?:ArrowFunction|FunctionExpression)$/.test(node.getInitializerOrThrow().getKindName()))

/** Not a plain value, nor a part of what some handler returns. */
const mayBeHandler = (member: Node): boolean =>
  !(Node.isPropertyAssignment(member) && Node.isLiteralExpression(member.getInitializer())) &&
  member.getFirstAncestor(isFunctionMember) === undefined

/** Whatever a spread or a factory might supply: each key and export of a file and its imports. */
export const namesWithin = (
  start: SourceFile,
  generatedFolder: string,
): Set<string | undefined> => {
  const files = new Set([start])
  for (const file of files) {
    for (const path of localImportsOf(file)) {
      if (resolve(path).startsWith(generatedFolder)) continue
      const imported = start.getProject().addSourceFileAtPathIfExists(path)
      if (imported) files.add(imported)
    }
  }
  const members = [...files].flatMap((file) => [
    ...file
      .getDescendantsOfKind(SyntaxKind.ObjectLiteralExpression)
      .flatMap((literal) => literal.getProperties())
      .filter(mayBeHandler),
    ...(file === start ? [] : [...file.getFunctions(), ...file.getVariableDeclarations()]),
  ])
  return new Set(members.map(keyOf))
}
