import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Small programs for measuring warmed-up code. With a kernel's name and a time in milliseconds, runs it for that
 * long and prints its result and its best time in nanoseconds. With no arguments, lists the names.
 */
public class Kernels {
  static final Map<String, LongSupplier> KERNELS = new LinkedHashMap<>();

  static {
    KERNELS.put("recursion", () -> fibonacci(30));
    KERNELS.put("sieve", Kernels::sieve);
    KERNELS.put("matrices", Kernels::matrices);
    KERNELS.put("arrays", Kernels::arrays);
    KERNELS.put("bodies", Kernels::bodies);
    KERNELS.put("checksums", Kernels::checksums);
    KERNELS.put("sorting", Kernels::sorting);
    KERNELS.put("distances", Kernels::distances);
    KERNELS.put("big-numbers", Kernels::bigNumbers);
    KERNELS.put("trees", () -> Tree.grow(17).size());
    KERNELS.put("vectors", Kernels::vectors);
    KERNELS.put("dispatch", Kernels::dispatch);
    KERNELS.put("interpreter", Kernels::interpreter);
    KERNELS.put("hash-map", Kernels::hashMap);
    KERNELS.put("tree-map", Kernels::treeMap);
    KERNELS.put("lists", Kernels::lists);
    KERNELS.put("streams", Kernels::streams);
    KERNELS.put("strings", Kernels::strings);
    KERNELS.put("regex", Kernels::regex);
    KERNELS.put("exceptions", Kernels::exceptions);
    KERNELS.put("locks", Kernels::locks);
  }

  public static void main(String[] args) {
    if (args.length == 0) {
      KERNELS.keySet().forEach(System.out::println);
      return;
    }
    String report = measure(KERNELS.get(args[0]), Long.parseLong(args[1])); // A debugger steps over this.
    System.out.println(report);
  }

  static String measure(LongSupplier kernel, long millis) {
    long expected = kernel.getAsLong();
    long best = Long.MAX_VALUE;
    long deadline = System.nanoTime() + millis * 1_000_000;
    for (long start = System.nanoTime(); start < deadline; start = System.nanoTime()) {
      if (kernel.getAsLong() != expected) throw new AssertionError("the result has changed");
      best = Math.min(best, System.nanoTime() - start);
    }
    return expected + " " + best;
  }

  static int mishaps;
  /** For a debugger to watch. */
  static int untouched;

  static final int[] NUMBERS = new Random(1).ints(100_000, 0, 1 << 20).toArray();
  static final String[] WORDS =
      Arrays.stream(NUMBERS).limit(20_000).mapToObj(n -> Integer.toString(n % 5000 * 7919, 36)).toArray(String[]::new);
  static final String TEXT = String.join(" ", WORDS);

  // ---- Numbers and arrays

  static long fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  static long sieve() {
    boolean[] composite = new boolean[1_000_000];
    long count = 0;
    for (int i = 2; i < composite.length; i++) {
      if (composite[i]) continue;
      count++;
      for (int multiple = 2 * i; multiple < composite.length; multiple += i) composite[multiple] = true;
    }
    return count;
  }

  static long matrices() {
    int size = 120;
    double[][] a = new double[size][size];
    double[][] product = new double[size][size];
    for (int i = 0; i < size * size; i++) a[i / size][i % size] = NUMBERS[i] % 17;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < size; j++) {
        double sum = 0;
        for (int k = 0; k < size; k++) sum += a[i][k] * a[k][j];
        product[i][j] = sum;
      }
    }
    return Arrays.deepHashCode(product);
  }

  static long arrays() {
    int[] counts = new int[4000];
    double[] xs = new double[counts.length], ys = new double[counts.length];
    long sum = 0;
    for (int round = 0; round < 200; round++) {
      for (int i = 0; i < counts.length; i++) counts[i] += NUMBERS[i] >> 4 & 0xff;
      for (int i = 0; i < xs.length; i++) xs[i] = counts[i] * 0.5;
      for (int i = 0; i < ys.length; i++) ys[i] += round * xs[i];
      for (int count : counts) sum += count;
    }
    return sum + Arrays.hashCode(ys);
  }

  static final class Body {
    double x, y, z, vx, vy, vz, mass;
  }

  static void attract(Body a, Body b) {
    double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
    double squared = dx * dx + dy * dy + dz * dz + 0.1;
    double force = 0.01 / (squared * Math.sqrt(squared));
    a.vx -= dx * b.mass * force;
    a.vy -= dy * b.mass * force;
    a.vz -= dz * b.mass * force;
    b.vx += dx * a.mass * force;
    b.vy += dy * a.mass * force;
    b.vz += dz * a.mass * force;
  }

  static long bodies() {
    Body[] bodies = new Body[8];
    for (int i = 0; i < bodies.length; i++) {
      bodies[i] = new Body();
      bodies[i].x = i;
      bodies[i].y = i * i % 5;
      bodies[i].mass = 1 + i % 3;
    }
    for (int step = 0; step < 10_000; step++) {
      for (int i = 0; i < bodies.length; i++) {
        for (int j = i + 1; j < bodies.length; j++) attract(bodies[i], bodies[j]);
      }
      for (Body body : bodies) {
        body.x += 0.01 * body.vx;
        body.y += 0.01 * body.vy;
        body.z += 0.01 * body.vz;
      }
    }
    return Double.doubleToLongBits(bodies[0].x);
  }

  static long checksums() {
    long mixed = 0;
    int low = 1, high = 0;
    for (int round = 0; round < 5; round++) {
      for (int n : NUMBERS) {
        low = (low + (n & 0xff)) % 65521;
        high = (high + low) % 65521;
        mixed = Long.rotateLeft(mixed ^ n, 27) * 0x9e3779b97f4a7c15L + Integer.bitCount(n);
      }
    }
    return mixed + (high << 16 | low);
  }

  static long sorting() {
    int[] sorted = Arrays.copyOf(NUMBERS, 30_000);
    Arrays.sort(sorted);
    String[] words = Arrays.copyOf(WORDS, 5000);
    Arrays.sort(words);
    return Arrays.hashCode(sorted) + words[2500].hashCode();
  }

  static long distances() {
    String a = TEXT.substring(0, 1000), b = TEXT.substring(5000, 6000);
    int[] previous = IntStream.rangeClosed(0, b.length()).toArray(), row = new int[previous.length];
    for (int i = 1; i <= a.length(); i++) {
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int change = previous[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        if (change < 0) {
          mishaps++; // Never reached.
        }
        row[j] = Math.min(change, Math.min(previous[j], row[j - 1]) + 1);
      }
      int[] spare = previous;
      previous = row;
      row = spare;
    }
    return previous[b.length()];
  }

  static long bigNumbers() {
    BigInteger factorial = BigInteger.ONE;
    for (int i = 2; i < 2000; i++) factorial = factorial.multiply(BigInteger.valueOf(i));
    return factorial.add(factorial.shiftRight(7)).toString().hashCode();
  }

  // ---- Objects and calls

  record Tree(Tree left, Tree right) {
    static Tree grow(int depth) {
      return depth == 0 ? new Tree(null, null) : new Tree(grow(depth - 1), grow(depth - 1));
    }

    int size() {
      return left == null ? 1 : 1 + left.size() + right.size();
    }
  }

  record Vector(double x, double y, double z) {
    Vector plus(Vector other) {
      return new Vector(x + other.x, y + other.y, z + other.z);
    }

    Vector times(double factor) {
      return new Vector(x * factor, y * factor, z * factor);
    }

    double dot(Vector other) {
      return x * other.x + y * other.y + z * other.z;
    }
  }

  static long vectors() {
    Vector direction = new Vector(0.6, 0, 0.8);
    double sum = 0;
    for (int i = 0; i < 1_000_000; i++) {
      Vector point = new Vector(i & 7, 1, i & 3).plus(direction.times(i));
      if (sum < 0) {
        mishaps++; // Never reached.
      }
      sum += point.dot(direction.plus(point));
    }
    return Double.doubleToLongBits(sum);
  }

  interface Expression {
    int evaluate(int x);
  }

  static Expression expression(Random random, int depth) {
    int constant = random.nextInt(100);
    if (depth == 0) return random.nextBoolean() ? x -> x : x -> constant;
    Expression a = expression(random, depth - 1), b = expression(random, depth - 1);
    return switch (random.nextInt(4)) {
      case 0 -> x -> a.evaluate(x) + b.evaluate(x);
      case 1 -> x -> a.evaluate(x) - b.evaluate(x);
      case 2 -> x -> a.evaluate(x) * b.evaluate(x);
      default -> x -> a.evaluate(x) ^ b.evaluate(x + constant);
    };
  }

  static long dispatch() {
    Expression expression = expression(new Random(2), 7);
    long sum = 0;
    for (int x = 0; x < 2000; x++) sum += expression.evaluate(x);
    return sum;
  }

  enum Op { PUSH, LOAD, STORE, ADD, MULTIPLY, DUPLICATE, JUMP_IF_POSITIVE, STOP }

  record Instruction(Op op, int operand) {}

  static final Instruction[] PROGRAM = {
    new Instruction(Op.LOAD, 1), new Instruction(Op.PUSH, 31), new Instruction(Op.MULTIPLY, 0),
    new Instruction(Op.LOAD, 0), new Instruction(Op.ADD, 0), new Instruction(Op.STORE, 1),
    new Instruction(Op.LOAD, 0), new Instruction(Op.PUSH, -1), new Instruction(Op.ADD, 0),
    new Instruction(Op.DUPLICATE, 0), new Instruction(Op.STORE, 0), new Instruction(Op.JUMP_IF_POSITIVE, 0),
    new Instruction(Op.STOP, 0),
  };

  static long interpreter() {
    int[] stack = new int[8], variables = {100_000, 0};
    for (int pc = 0, top = -1; ; ) {
      Instruction instruction = PROGRAM[pc++];
      switch (instruction.op) {
        case PUSH -> stack[++top] = instruction.operand;
        case LOAD -> stack[++top] = variables[instruction.operand];
        case STORE -> variables[instruction.operand] = stack[top--];
        case ADD -> stack[--top] += stack[top + 1];
        case MULTIPLY -> stack[--top] *= stack[top + 1];
        case DUPLICATE -> stack[++top] = stack[top - 1];
        case JUMP_IF_POSITIVE -> pc = stack[top--] > 0 ? instruction.operand : pc;
        case STOP -> {
          return variables[1];
        }
      }
    }
  }

  // ---- The library

  static long hashMap() {
    Map<String, Integer> counts = new HashMap<>();
    for (String word : WORDS) counts.merge(word, 1, Integer::sum);
    Map<Integer, Integer> places = new HashMap<>();
    for (int i = 0; i < 30_000; i++) places.put(NUMBERS[i], i);
    long sum = 0;
    for (int n : NUMBERS) sum += places.getOrDefault(n, 0);
    for (Map.Entry<String, Integer> entry : counts.entrySet()) sum += entry.getKey().length() * entry.getValue();
    return sum;
  }

  static long treeMap() {
    TreeMap<Integer, Integer> map = new TreeMap<>();
    PriorityQueue<Integer> queue = new PriorityQueue<>();
    long sum = 0;
    for (int i = 0; i < 15_000; i++) {
      map.put(NUMBERS[i], i);
      queue.add(map.floorKey(NUMBERS[i] + 1000));
      if (queue.isEmpty()) {
        mishaps++; // Never reached.
      }
      if (i % 3 == 0) sum += queue.poll() + map.pollFirstEntry().getValue();
    }
    return sum;
  }

  static long lists() {
    List<Integer> list = new ArrayList<>();
    ArrayDeque<Integer> window = new ArrayDeque<>();
    for (int n : NUMBERS) list.add(n);
    long sum = 0;
    for (int round = 0; round < 5; round++) {
      for (Integer n : list) sum += n;
      for (int i = 0; i < list.size(); i += 2) {
        window.addLast(list.get(i));
        if (window.size() > 100) sum ^= window.removeFirst();
      }
    }
    return sum;
  }

  static long streams() {
    long squares = Arrays.stream(NUMBERS).filter(n -> n % 3 == 0).mapToLong(n -> (long) n * n).sum();
    Map<Integer, Long> byLength =
        Arrays.stream(WORDS).filter(word -> word.charAt(0) != 'a').collect(Collectors.groupingBy(String::length, Collectors.counting()));
    List<Integer> distinct = Arrays.stream(NUMBERS).limit(20_000).boxed().map(n -> n % 1000).distinct().toList();
    return squares + byLength.hashCode() + distinct.hashCode();
  }

  static long strings() {
    StringBuilder out = new StringBuilder();
    long sum = 0;
    for (int i = 0; i < WORDS.length; i++) {
      String line = WORDS[i] + '=' + NUMBERS[i];
      int at = line.indexOf('=');
      if (at < 0) {
        mishaps++; // Never reached.
      }
      sum += Integer.parseInt(line.substring(at + 1)) + line.substring(0, at).toUpperCase().hashCode();
      if (!line.startsWith("b")) out.append(line).append(',').append(i);
    }
    return sum + out.toString().replace(',', ';').split(";").length;
  }

  static final Pattern PATTERN = Pattern.compile("\\b([a-f]+)(\\d+)\\w*|x[^ ]y");

  static long regex() {
    long sum = 0;
    for (Matcher matcher = PATTERN.matcher(TEXT); matcher.find(); ) sum += matcher.group().length() + matcher.start();
    return sum;
  }

  static int parseOrThrow(int n, int depth) {
    if (depth > 0) return parseOrThrow(n, depth - 1) + 1;
    if (n % 4 == 0) throw new IllegalArgumentException("a multiple of four");
    return n;
  }

  static long exceptions() {
    long sum = 0;
    for (int i = 0; i < 10_000; i++) {
      try {
        sum += parseOrThrow(NUMBERS[i], i % 4);
      } catch (IllegalArgumentException e) {
        sum += e.getMessage().length();
        if (e.getCause() != null) {
          mishaps++; // Never reached.
        }
      } finally {
        sum ^= i;
      }
    }
    return sum;
  }

  static final class Account {
    long balance;

    synchronized void deposit(long amount) {
      balance += amount;
    }
  }

  static final Account ACCOUNT = new Account();
  static final ReentrantLock LOCK = new ReentrantLock();

  static long locks() {
    AtomicLong total = new AtomicLong();
    ConcurrentHashMap<Integer, Integer> latest = new ConcurrentHashMap<>();
    ACCOUNT.balance = 0;
    for (int i = 0; i < 50_000; i++) {
      ACCOUNT.deposit(i);
      LOCK.lock();
      try {
        total.addAndGet(NUMBERS[i]);
      } finally {
        LOCK.unlock();
      }
      latest.put(i & 127, i & 63);
    }
    return ACCOUNT.balance + total.get() + latest.hashCode();
  }
}
