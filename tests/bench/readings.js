// Each function as TypeScript's own parser reads it: whole, less annotations, and less local names.
// Takes the compiler's folder, and [[path, text], …] on standard input.
const ts = require(process.argv[2]);

const isWrapper = (n) =>
  ts.isAsExpression(n) || ts.isSatisfiesExpression(n) || ts.isNonNullExpression(n) || ts.isTypeAssertionExpression(n);
// Optional braces around the one statement of an `if` or a loop.
const isLayout = (n) =>
  ts.isBlock(n) &&
  n.statements.length === 1 &&
  (ts.isIfStatement(n.parent) || ts.isIterationStatement(n.parent, false));
const isDecorated = (n) => Boolean(n.modifiers?.some(ts.isDecorator));
const typesCount = (n) =>
  ts.isInterfaceDeclaration(n) ||
  ts.isTypeAliasDeclaration(n) ||
  (ts.isParameter(n) && n.modifiers) ||
  (ts.isClassElement(n) && (isDecorated(n) || n.parameters?.some(isDecorated))) ||
  (ts.isConstructorDeclaration(n) && isDecorated(n.parent));

function isAnnotation(node, parent) {
  if (ts.isPropertyDeclaration(parent)) return false;
  if (ts.isParameter(parent) && node === parent.questionToken) return true;
  const lists = [parent.typeParameters, parent.typeArguments];
  return node === parent.type || node === parent.exclamationToken || lists.some((l) => l?.includes(node));
}

function read(node, erases, spell) {
  if (ts.isParenthesizedExpression(node) || (erases && isWrapper(node))) return read(node.expression, erases, spell);
  if (isLayout(node)) return read(node.statements[0], erases, spell);
  erases &&= !typesCount(node);
  const parts = [node.kind, node.operator, node.flags & (ts.NodeFlags.BlockScoped | ts.NodeFlags.OptionalChain)];
  parts.push(ts.isIdentifier(node) ? spell(node) : node.text);
  ts.forEachChild(node, (child) => {
    if (!(erases && isAnnotation(child, node))) parts.push(read(child, erases, spell));
  });
  return parts;
}

function numbering(whole, checker) {
  const numbers = new Map();
  return (name) => {
    const at = checker.getSymbolAtLocation(name)?.valueDeclaration;
    const isShorthand = at && ts.isBindingElement(at) && ts.isObjectBindingPattern(at.parent) && !at.propertyName;
    const root = at && ts.isBindingElement(at) ? ts.walkUpBindingElementsAndPatterns(at) : at;
    const isLocal = root && ts.isVariableDeclaration(root) && whole.pos < root.pos && root.end <= whole.end;
    if (!isLocal || isShorthand) return name.text;
    if (!numbers.has(at)) numbers.set(at, numbers.size);
    return numbers.get(at);
  };
}

function* functionsIn(node, prefix) {
  for (const each of node.statements ?? node.members) {
    if (ts.isClassDeclaration(each) && each.name) yield* functionsIn(each, `${each.name.text}.`);
    else if (ts.isConstructorDeclaration(each)) yield [`${prefix}constructor`, each];
    else if (ts.isFunctionLike(each) && each.name?.text) yield [prefix + each.name.text, each];
    for (const one of each.declarationList?.declarations ?? [each])
      if (one.name?.text && ts.isFunctionLike(one.initializer)) yield [prefix + one.name.text, one];
  }
}

function readings([path, text]) {
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const options = { noLib: true, noResolve: true, types: [] };
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => file };
  const checker = ts.createProgram([path], options, host).getTypeChecker();
  const found = Object.create(null);
  for (const [name, node] of functionsIn(file, "")) {
    const plain = (each) => each.text;
    const three = [read(node, false, plain), read(node, true, plain), read(node, true, numbering(node, checker))];
    found[name] = three.map((each, at) => (found[name]?.[at] ?? "") + JSON.stringify(each));
  }
  return found;
}

console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(readings)));
