import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Writes random, deterministic Java programs that exercise what a compiler optimises. The arguments are a folder,
 * the first seed and a count. Each program is a class that extends {@link Fuzzed}; `Fuzzed FIRST COUNT` runs them.
 */
public class Generator {
  enum Type {
    INT("int"), LONG("long"), FLOAT("float"), DOUBLE("double"), CELL("Cell"), ARRAY("int[]");

    final String name;

    Type(String name) {
      this.name = name;
    }
  }

  record Variable(String name, Type type, boolean assignable) {}

  record Signature(String name, Type result, List<Type> parameters) {}

  static final int METHODS = 5;
  static final Type[] NUMBERS = {Type.INT, Type.INT, Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE};
  static final String[] EDGES = {"0", "1", "-1", "2", "3", "5", "7", "8", "31", "32", "63", "255", "65535", "-128",
      "1000", "-1000", "0x7fffffff", "0x80000000", "0x40000000"};

  final Random random;
  final List<Signature> methods = new ArrayList<>();
  final List<Variable> variables = new ArrayList<>();
  Type result;
  int names;
  int loopDepth;
  int callsLeft;

  Generator(long seed) {
    random = new Random(seed * 0x9e3779b97f4a7c15L);
  }

  public static void main(String[] args) throws IOException {
    int first = Integer.parseInt(args[1]);
    for (int seed = first; seed < first + Integer.parseInt(args[2]); seed++) {
      Files.writeString(Path.of(args[0], "Fuzzed" + seed + ".java"), new Generator(seed).program("Fuzzed" + seed));
    }
  }

  @SafeVarargs
  final <T> T any(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  @SafeVarargs
  final String either(Supplier<String>... choices) {
    return choices[random.nextInt(choices.length)].get();
  }

  Type anyType() {
    return random.nextInt(3) == 0 ? any(Type.CELL, Type.CELL, Type.ARRAY) : any(NUMBERS);
  }

  // ---- Expressions

  String constant(Type type) {
    return switch (type) {
      case INT -> "(" + any(EDGES) + ")";
      case LONG -> any("(long) (" + any(EDGES) + ")", "Long.MIN_VALUE", "0xffffffffL", "(" + random.nextLong() + "L)");
      case FLOAT -> any("0f", "(-0f)", "0.5f", "4f", "1e30f", "Float.NaN", "(-2.7f)");
      case DOUBLE -> any("0d", "(-0d)", "0.25", "3.0", "1e300", "Double.NaN", "(-1.5)", "Double.NEGATIVE_INFINITY");
      case CELL -> any("shared", "new Cell()");
      case ARRAY -> any("ints", "new int[5]");
    };
  }

  String variable(Type type) {
    List<Variable> fitting = variables.stream().filter(variable -> variable.type == type).toList();
    if (fitting.isEmpty()) return "(" + constant(type) + ")";
    return fitting.get(Math.max(random.nextInt(fitting.size()), random.nextInt(fitting.size()))).name;
  }

  String expression(Type type, int depth) {
    if (depth <= 0) return random.nextInt(4) == 0 ? "(" + constant(type) + ")" : variable(type);
    int next = depth - 1 - random.nextInt(2);
    int choice = random.nextInt(12);
    if (choice == 0) return "(" + condition(next) + " ? " + expression(type, next) + " : " + expression(type, next) + ")";
    if (choice == 1) return call(type, next);
    return "(" + switch (type) {
      case INT -> choice < 7 ? integer(type, next) : intSource(next);
      case LONG -> choice < 9 ? integer(type, next) : either(() -> place(type, next), () -> "(long) " + expression(any(NUMBERS), next));
      case FLOAT, DOUBLE -> floating(type, next);
      case CELL -> cell(next);
      case ARRAY -> either(() -> variable(type), () -> "new int[] {" + expression(Type.INT, next) + ", 1, 2, 3}",
          () -> "new int[" + expression(Type.INT, next) + " % 3 + 9]", () -> variable(type) + ".clone()",
          () -> "(new int[2][" + expression(Type.INT, next) + " % 9 + 7])[1]");
    } + ")";
  }

  String integer(Type type, int depth) {
    String left = expression(type, depth), box = type == Type.INT ? "Integer" : "Long";
    return either(
        () -> left + any(" + ", " - ", " * ", " & ", " | ", " ^ ") + expression(type, depth),
        () -> left + any(" + ", " - ", " * ", " & ") + constant(type),
        () -> left + any(" << ", " >> ", " >>> ") + expression(Type.INT, depth - 1),
        () -> left + any(" / ", " % ") + any("1", "-1", "2", "3", "7", "-8", "10", "64", "641", "0x7fffffff", "0x80000000"),
        () -> left + any(" / (", " % (") + expression(type, depth) + any(" | 1)", " | 1)", " | 1)", ")"),
        () -> any("-", "~") + left,
        () -> any("Math.min(", "Math.max(") + left + ", " + expression(type, depth) + ")",
        () -> any("Math.abs(", box + ".reverseBytes(") + left + ")",
        () -> box + ".rotateLeft(" + left + ", " + random.nextInt(70) + ")");
  }

  String intSource(int depth) {
    return either(
        () -> place(Type.INT, depth),
        () -> place(Type.INT, depth),
        () -> any("(int) ", "(int) (byte) ", "(int) (char) ", "(int) (short) ") + expression(any(NUMBERS), depth),
        () -> "Long." + any("bitCount(", "numberOfLeadingZeros(", "numberOfTrailingZeros(") + expression(Type.LONG, depth) + ")",
        () -> variable(Type.ARRAY) + ".length",
        () -> expression(Type.CELL, depth) + ".mix(" + expression(Type.INT, depth) + ")",
        () -> "((Mixer) " + expression(Type.CELL, depth) + ").twice(" + variable(Type.INT) + ")",
        () -> "apply(adder(" + expression(Type.INT, depth) + "), " + variable(Type.INT) + ")",
        () -> "(int) TEXT.charAt(" + index(depth) + ")",
        () -> "Integer.valueOf(" + expression(Type.INT, depth) + ").hashCode()");
  }

  String floating(Type type, int depth) {
    String cast = "(" + type.name + ") ";
    return either(
        () -> expression(type, depth) + any(" + ", " - ", " * ", " / ", " % ") + expression(type, depth),
        () -> expression(type, depth) + any(" + ", " * ", " / ") + constant(type),
        () -> cast + any("Math.abs", "Math.sqrt", "Math.floor", "Math.rint", "-") + "(" + expression(type, depth) + ")",
        () -> cast + expression(any(NUMBERS), depth),
        () -> place(type, depth));
  }

  String cell(int depth) {
    return either(
        () -> "new Cell(" + expression(Type.INT, depth) + ", " + variable(Type.CELL) + ")",
        () -> "new Cell(" + expression(Type.INT, depth) + ", new Cell())",
        () -> "(Cell) new " + any("Left", "Right") + "()",
        () -> "pick(" + expression(Type.INT, depth) + ")",
        () -> "(Cell) objects[" + expression(Type.INT, depth) + " & 3]",
        () -> variable(Type.CELL) + ".next");
  }

  // Mostly within bounds, and often a function of a loop's counter.
  String index(int depth) {
    List<Variable> counters = variables.stream().filter(variable -> variable.name.startsWith("i")).toList();
    if (!counters.isEmpty() && random.nextBoolean()) {
      String counter = counters.get(random.nextInt(counters.size())).name;
      return any(counter, counter, counter + " + 1", counter + " - 1", "2 * " + counter, "8 - " + counter);
    }
    return either(() -> Integer.toString(random.nextInt(4)), () -> expression(Type.INT, depth) + any(" & 3", " & 3", " & 3", " & 15"));
  }

  String place(Type type, int depth) {
    String cell = variable(Type.CELL);
    return switch (type) {
      case INT -> either(() -> cell + any(".value", ".value", ".small", ".letter", ".visible"), () -> "counter",
          () -> variable(Type.ARRAY) + "[" + index(depth) + "]", () -> any("bytes[", "chars[") + index(depth) + "]") ;
      case LONG -> either(() -> cell + ".wide", () -> "longs[" + index(depth) + "]");
      case FLOAT -> cell + ".single";
      case DOUBLE -> either(() -> cell + ".real", () -> "doubles[" + index(depth) + "]");
      case CELL -> either(() -> cell + ".next", () -> "shared", () -> "objects[" + random.nextInt(4) + "]");
      case ARRAY -> variable(type);
    };
  }

  String condition(int depth) {
    Type type = any(NUMBERS);
    String comparison = any(" < ", " <= ", " > ", " >= ", " == ", " != ");
    return "(" + either(
        () -> expression(type, depth) + comparison + expression(type, depth),
        () -> variable(type) + comparison + expression(type, 0),
        () -> "(" + expression(Type.INT, depth) + " & " + any(1, 6, 0x100) + ") == 0",
        () -> expression(any(Type.INT, Type.LONG), depth) + " % " + any(2, -4, 64) + any(" == 0", " != 0", " == 1"),
        () -> "round" + any(" > 40", " == 55", " % 7 == 0", " < 30"),
        () -> variable(Type.CELL) + any(" == null", " != shared", " instanceof Left", " instanceof Tagged", ".getClass() == Cell.class"),
        () -> "isOdd(" + expression(Type.INT, depth) + ")",
        () -> depth <= 0 ? "round > 3" : any("", "!") + condition(depth - 1) + any(" && ", " || ") + condition(depth - 1)) + ")";
  }

  String call(Type type, int depth) {
    List<Signature> fitting = methods.stream().filter(method -> method.result == type).toList();
    if (fitting.isEmpty() || loopDepth > 1 || callsLeft-- <= 0) return variable(type);
    return invocation(fitting.get(random.nextInt(fitting.size())), depth);
  }

  String invocation(Signature method, int depth) {
    return method.name + "(" + String.join(", ", method.parameters.stream().map(type -> expression(type, depth - 1)).toList()) + ")";
  }

  // ---- Statements

  String declare(String prefix, Type type, boolean assignable) {
    variables.add(new Variable(prefix + names++, type, assignable));
    return variables.get(variables.size() - 1).name;
  }

  String statements(int depth, int count) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < count; i++) text.append(depth > 0 && random.nextInt(5) < 2 ? compound(depth - 1) : simple()).append('\n');
    return text.toString();
  }

  String block(int depth) {
    int known = variables.size();
    String text = "{\n" + statements(depth, 1 + random.nextInt(4)) + "}";
    variables.subList(known, variables.size()).clear();
    return text;
  }

  String assignment() {
    List<Variable> targets = variables.stream().filter(Variable::assignable).toList();
    if (targets.isEmpty()) return "counter++;";
    Variable target = targets.get(random.nextInt(targets.size()));
    String operator = target.type.ordinal() < Type.CELL.ordinal() ? any(" = ", " += ", " -= ") : " = ";
    return target.name + operator + expression(target.type, 3) + ";";
  }

  String simple() {
    Type type = anyType(), number = any(NUMBERS);
    return either(
        () -> {
          String value = expression(type, 3);
          return type.name + " " + declare("v", type, true) + " = " + value + ";";
        },
        this::assignment,
        this::assignment,
        () -> place(number, 1) + any(" += ", " -= ", " *= ") + expression(number, 2) + ";",
        () -> place(Type.CELL, 1) + " = " + expression(Type.CELL, 2) + ";",
        () -> "note(" + expression(type, 2) + ");",
        () -> either(() -> "System.arraycopy(" + variable(Type.ARRAY) + ", " + index(0) + ", " + variable(Type.ARRAY) + ", 1, 2);",
            () -> "if " + condition(1) + " return " + expression(result, 2) + ";",
            () -> "if (round > 45 && " + condition(1) + ") throw new IllegalStateException();",
            () -> loopDepth > 0 ? "if " + condition(1) + any(" break;", " continue;") : "counter++;"));
  }

  String loop(int depth) {
    String limit = any("3", "4", "8", "9", variable(Type.ARRAY) + ".length", "round / 8", "(" + variable(Type.INT) + " & 7)");
    int known = variables.size();
    String i = declare("i", Type.INT, false);
    String header = any(" = 0; # < @; #++", " = 0; # < @; #++", " = 1; # <= @; # += 2", " = @ - 1; # >= 0; #--", " = @; # > 0; # -= 3")
        .replace("#", i).replace("@", limit);
    loopDepth++;
    String text = "for (int " + i + header + ") " + block(depth);
    loopDepth--;
    variables.subList(known, variables.size()).clear();
    return text;
  }

  // Of the few shapes that can be vectorised, or nearly.
  String element(Type type) {
    String array = switch (type) {
      case INT -> any("ints", "ints", "moreInts", "bytes", "chars", "either");
      case LONG -> "longs";
      case FLOAT -> "floats";
      default -> "doubles";
    };
    return array + any("[k]", "[k]", "[k]", "[k]", "[k + 1]", "[k + 1]", "[5]");
  }

  String elementwise(Type type, int depth) {
    if (depth == 0) return either(() -> element(type), () -> element(type), () -> variable(type),
        () -> "(" + type.name + ") " + any(element(Type.INT), element(Type.INT), "k", "(k + round)"));
    String left = elementwise(type, depth - 1), right = elementwise(type, random.nextInt(depth));
    if (type == Type.FLOAT || type == Type.DOUBLE) return "(" + left + any(" + ", " - ", " * ", " / ") + right + ")";
    return "(" + either(() -> left + any(" + ", " - ", " * ", " & ", " | ", " ^ ") + right,
        () -> left + any(" << ", " >> ", " >>> ") + random.nextInt(40),
        () -> any("Math.min(", "Math.max(") + left + ", " + right + ")") + ")";
  }

  String arrayLoop() {
    Type type = any(NUMBERS), other = any(NUMBERS);
    int known = variables.size();
    String store = element(type) + any(" += ", " -= ") + elementwise(type, random.nextInt(3)) + ";";
    String operand = elementwise(other, random.nextInt(2)), total = declare("v", other, true);
    String accumulate = total + either(() -> any(" += ", " += ", " -= ") + operand, () -> " = Math.max(" + total + ", " + operand + ")") + ";";
    variables.subList(known, variables.size()).clear();
    return "{ int[] either = round > 50 ? ints : moreInts; " + other.name + " " + total + " = 5; for (int k = " + any(0, 0, 1, 3) + "; k " + any("< 16", "< 15 + round % 2", "<= 15")
        + "; k++) { " + any(store, accumulate, store + accumulate) + " } note(" + total + "); }";
  }

  String cases(int depth) {
    int spacing = any(1, 1, 2, 100);
    StringBuilder text = new StringBuilder("switch (" + expression(Type.INT, 2) + " % 9 * " + spacing + ") {\n");
    for (int key = -3; key < 8; key += 1 + random.nextInt(2)) {
      text.append("case ").append(key * spacing).append(": ").append(assignment()).append(any("\n", " break;\n", " break;\n"));
    }
    return text + "default: " + block(depth) + "\n}";
  }

  String compound(int depth) {
    String caught = any("RuntimeException", "RuntimeException", "NullPointerException", "IndexOutOfBoundsException", "ArithmeticException");
    return either(
        () -> "if " + condition(2) + " " + block(depth),
        () -> "if " + condition(2) + " " + block(depth) + " else " + block(depth),
        () -> loopDepth < 3 ? loop(depth) : simple(),
        () -> loopDepth < 3 ? loop(depth) : simple(),
        () -> cases(depth),
        () -> loopDepth < 2 ? arrayLoop() : simple(),
        () -> "synchronized (" + expression(Type.CELL, 1) + ") " + block(depth),
        () -> "try " + block(depth) + " catch (" + caught + " e" + names + ") { note(" + any("e", "e", "") + names++ + "); " + block(depth - 1) + " }",
        () -> "try " + block(depth) + " finally { " + assignment() + " }");
  }

  // ---- Classes

  String method(String name) {
    variables.clear();
    callsLeft = 2;
    result = anyType();
    List<Type> types = new ArrayList<>();
    List<String> parameters = new ArrayList<>();
    for (int count = 1 + random.nextInt(any(3, 4, 10)); count > 0; count--) {
      Type type = anyType();
      types.add(type);
      parameters.add(type.name + " " + declare("p", type, true));
    }
    String body = statements(any(0, 1, 2, 3), 1 + random.nextInt(7)) + "return " + expression(result, 3) + ";\n";
    methods.add(new Signature(name, result, types));
    return any("", "", "", "synchronized ") + result.name + " " + name + "(" + String.join(", ", parameters) + ") {\n" + body + "}\n";
  }

  String program(String name) {
    StringBuilder text = new StringBuilder("class " + name + " extends Fuzzed {\n");
    for (int i = 0; i < METHODS; i++) text.append(method("m" + i));
    variables.clear();
    callsLeft = 0;
    variables.add(new Variable("round", Type.INT, false));
    variables.add(new Variable("salt", Type.INT, false));
    variables.add(new Variable("sum", Type.LONG, false));
    variables.add(new Variable("pick(salt)", Type.CELL, false));
    text.append("void step() {\n");
    for (Signature method : methods) {
      text.append("try { note(").append(invocation(method, 2)).append("); } catch (RuntimeException e) { note(e); }\n");
    }
    return text.append("}\n}\n").toString();
  }
}
