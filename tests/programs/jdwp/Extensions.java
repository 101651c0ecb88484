import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Checks cjvm's own commands, and how it treats bad input. The arguments are cjvm's command and one check. */
public class Extensions {
    private enum Op {
        CONSTANT, STRING, LOCAL, GET_STATIC, GET_FIELD, LENGTH, ELEMENT, INSTANCE_OF, CHECK_CAST, CONVERT, UNBOX, BOX,
        STRING_EQUALS, INVOKE, NEGATE, NOT, ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, AND, OR, XOR, SHIFT_LEFT,
        SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED, EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL, JUMP,
        JUMP_IF_FALSE, JUMP_IF_TRUE;

        Object of(Object... operands) {
            return Wire.all((byte) ordinal(), operands);
        }
    }

    private static final Object THIS = Op.LOCAL.of(0, 'L'), SQUARE = Op.LOCAL.of(1, 'J'), HALF = Op.LOCAL.of(3, 'D');
    private static final int ILLEGAL_ARGUMENT = 103, ACCESS_DENIED = 111;

    private final String command;
    private Debuggee debuggee;
    private Wire wire;
    private long type, thread;

    Extensions(String command) {
        this.command = command;
    }

    public static void main(String[] args) throws Exception {
        Extensions.class.getDeclaredMethod(args[1]).invoke(new Extensions(args[0]));
        System.out.println("passed");
    }

    private void launch(String... arguments) throws IOException {
        debuggee = new Debuggee(command, Debuggee.ownClassPath(), arguments);
    }

    private void start(String scene) throws IOException {
        launch(Debuggee.AGENT, "-Xmx48m", "Extended", scene);
        wire = Wire.connect(debuggee.readPort());
        type = wire.runToClass("Extended");
        runTo("begin");
    }

    private void runTo(String method) throws IOException {
        Wire.Event event = wire.resumeUntil(Wire.BREAKPOINT, Wire.at(wire.start(type, method)));
        Wire.check(event.kind(), Wire.BREAKPOINT);
        thread = event.thread();
    }

    private void finish(String expected) throws Exception {
        wire.close();
        Wire.check(debuggee.finish(), expected);
    }

    private Object field(String name) throws IOException {
        return Wire.all(type, Wire.named(wire.fields(type), name));
    }

    private static Object number(int value) {
        return Op.CONSTANT.of('I', value);
    }

    private String topMethod(long of) throws IOException {
        Wire.Location at = wire.frames(of).get(0).location();
        return wire.methods(at.type()).stream().filter(method -> method.id() == at.method()).findFirst().orElseThrow().name();
    }

    void conditions() throws Exception {
        start("visits");
        Object id = Op.GET_FIELD.of(field("id")), name = Op.GET_FIELD.of(field("name"));
        List<List<Object>> programs = List.of(
            List.of(THIS, id, number(7), Op.EQUAL.of()),
            List.of(SQUARE, Op.CONSTANT.of('J', 10L), Op.GREATER.of(), Op.JUMP_IF_FALSE.of(8),
                HALF, Op.CONSTANT.of('D', 3.0), Op.LESS.of(), Op.JUMP.of(9), Op.CONSTANT.of('Z', false)),
            List.of(THIS, name, Op.STRING.of("item8"), Op.STRING_EQUALS.of()), // Fails for the null name.
            List.of(THIS, Op.INVOKE.of(type, Wire.named(wire.methods(type), "doubled")), number(18), Op.EQUAL.of()),
            List.of(THIS, Op.GET_FIELD.of(field("boxed")), Op.UNBOX.of('I'), Op.CONVERT.of('B'), number(-56), Op.EQUAL.of()),
            List.of(number(6), THIS, id, Op.DIVIDE.of(), number(100), Op.GREATER.of())); // Fails for the id 0.
        for (List<Object> program : programs) {
            wire.request(Wire.BREAKPOINT, Wire.SUSPEND_ALL, Wire.at(wire.start(type, "visit")), Wire.all((byte) 128, program));
        }
        wire.request(Wire.BREAKPOINT, Wire.SUSPEND_ALL, Wire.at(wire.start(type, "end")));
        List<Long> squares = new ArrayList<>();
        for (wire.resume(); topMethod(thread).equals("visit"); wire.resume()) squares.add(wire.local(thread, 1, 'J'));
        Wire.check(squares, List.of(0L, 4L, 9L, 16L, 25L, 49L, 64L, 81L));
        finish("[] status 0");
    }

    private static String collected(ByteBuffer values) {
        Wire.location(values);
        List<Object> texts = new ArrayList<>();
        for (int left = values.getInt(); left > 0; left--) {
            byte tag = values.get();
            texts.add(tag == 's' || tag == '!' ? Wire.text(values) : tag == 'D' ? (Object) values.getDouble() : Wire.bits(values, tag));
        }
        return texts.toString();
    }

    void collecting() throws Exception {
        start("visits");
        Object least = number(Integer.MIN_VALUE), nan = Op.CONSTANT.of('D', Double.NaN), numbers = Op.GET_STATIC.of(field("numbers"));
        Map<List<Object>, Object> expected = new java.util.LinkedHashMap<>();
        expected.put(List.of(THIS, Op.GET_FIELD.of(field("name"))), "item0");
        expected.put(List.of(least, number(-1), Op.DIVIDE.of()), Integer.MIN_VALUE);
        expected.put(List.of(least, number(33), Op.SHIFT_RIGHT_UNSIGNED.of()), Integer.MIN_VALUE >>> 33);
        expected.put(List.of(number(-7), number(2), Op.REMAINDER.of(), Op.NEGATE.of()), 1);
        expected.put(List.of(nan, Op.CONVERT.of('I')), 0);
        expected.put(List.of(nan, nan, Op.LESS_OR_EQUAL.of(), Op.NOT.of()), 1);
        expected.put(List.of(Op.CONSTANT.of('D', 1e30), Op.CONVERT.of('J')), Long.MAX_VALUE);
        expected.put(List.of(number(5), Op.BOX.of('I'), number(5), Op.BOX.of('I'), Op.EQUAL.of()), 1);
        expected.put(List.of(numbers, Op.LENGTH.of(), Op.CONVERT.of('D')), 4.0);
        expected.put(List.of(numbers, Op.INSTANCE_OF.of(type)), 0);
        expected.put(List.of(numbers, number(4), Op.ELEMENT.of()), "java.lang.ArrayIndexOutOfBoundsException");
        expected.put(List.of(numbers, Op.CHECK_CAST.of(type)), "java.lang.ClassCastException");
        expected.put(List.of(SQUARE, Op.GET_FIELD.of(field("id"))), "a value has another type than expected");
        expected.put(List.of(Op.LOCAL.of(1, 'L')), "a variable has no value here");
        expected.put(List.of(Op.ADD.of()), "the program is malformed");
        wire.request(Wire.BREAKPOINT, Wire.SUSPEND_NONE, Wire.at(wire.start(type, "visit")), Wire.all((byte) 129, List.copyOf(expected.keySet())));
        Wire.Event event = wire.resume();
        Wire.check(event.kind(), Wire.COLLECTED);
        Wire.check(collected(event.rest()), expected.values().toString());
        for (int i = 1; i < 10; i++) Wire.check(wire.nextEvent().kind(), Wire.COLLECTED);
        finish("[] status 0");
    }

    private String nextElementEvent() throws IOException {
        Wire.Event event = wire.resume();
        ByteBuffer rest = event.rest();
        Wire.location(rest);
        Wire.taggedBits(rest);
        return (event.kind() & 0xff) + " [" + rest.getInt() + "] " + (event.kind() == Wire.ELEMENT_ACCESS ? "" : Wire.taggedBits(rest));
    }

    void elements() throws Exception {
        start("elements");
        Object second = Wire.all((byte) 130, wire.staticValue(type, "numbers"), 1);
        wire.request(Wire.ELEMENT_ACCESS, Wire.SUSPEND_ALL, second);
        wire.request(Wire.ELEMENT_MODIFICATION, Wire.SUSPEND_ALL, second);
        Wire.check(List.of(nextElementEvent(), nextElementEvent(), nextElementEvent()), List.of("129 [1] 6", "128 [1] ", "132 [1] 6"));
        finish("[] status 0");
    }

    private static String allocatingMethod(ByteBuffer trace) {
        List<String> methods = new ArrayList<>();
        for (int left = trace.getInt(); left > 0; left--) {
            methods.add(Wire.text(trace) + "." + Wire.text(trace));
            Wire.text(trace);
            trace.getInt();
        }
        return methods.isEmpty() ? "" : methods.get(0);
    }

    void heap() throws Exception {
        start("allocations");
        Wire.check(wire.refusal(128, 4), 41);
        wire.ask(128, 3, 0L);
        runTo("end");
        ByteBuffer growth = wire.ask(128, 4);
        Map<String, String> sites = new TreeMap<>();
        for (int left = growth.getInt(); left > 0; left--) {
            String amount = growth.getLong() + " bytes in " + growth.getLong() + " " + Wire.text(growth);
            sites.put(allocatingMethod(growth), amount);
        }
        sites.keySet().removeIf(method -> !method.startsWith("Extended"));
        Wire.check(sites, Map.of("Extended.leak", "40800 bytes in 50 [J"));

        long array = wire.ask(2, 16, wire.findClass("[J"), 0).position(11).position(12).getLong();
        Wire.check(wire.ask(128, 2, array).getLong(), 0L);
        Wire.check(wire.ask(128, 1, "stop.hprof", List.of(array, 1L << 40)).position(11).getLong() != 0, true);
        Wire.check(new String(Files.readAllBytes(Path.of("stop.hprof")), 0, 12), "JAVA PROFILE");
        Wire.check(wire.refusal(128, 1, "stop.hprof", List.of()), ACCESS_DENIED);
        finish("[] status 0");
    }

    /** From an exception back to the write that caused it, in a thread that has ended, across collections. */
    void reversing() throws Exception {
        start("spoiling");
        Wire.check(wire.refusal(129, 3, true), 41);
        wire.ask(129, 1, 0L);
        wire.resumeUntil(Wire.EXCEPTION, Wire.all((byte) 5, "Extended"));
        wire.ask(129, 3, true);
        Object spoiled = Wire.all((byte) 9, field("spoiled"));
        long worker = wire.resumeUntil(Wire.FIELD_MODIFICATION, spoiled).thread();
        Wire.check(Wire.text(wire.ask(11, 1, worker)) + " in " + topMethod(worker), "worker in spoil");
        Wire.check(List.of(wire.local(worker, 0, 'I'), wire.staticValue(type, "spoiled")), List.of(-1L, 1L));
        Wire.check(wire.refusal(3, 2, type, List.of()), ACCESS_DENIED);
        wire.ask(2, 16, type, 0); // Collects in the past.
        Wire.check(wire.resumeUntil(Wire.FIELD_MODIFICATION, spoiled).thread(), thread);
        wire.resumeUntil(Wire.STEP, Wire.all((byte) 10, thread, 1, 2));
        Wire.check(topMethod(thread), "spoiling");
        wire.ask(129, 3, false);
        Wire.check(wire.resume().kind(), Wire.HISTORY_END);
        Wire.check(wire.staticValue(type, "spoiled"), -1L);
        runTo("end");
        wire.ask(129, 3, true);
        Wire.check(wire.resumeUntil(Wire.EXCEPTION, Wire.all((byte) 5, "Extended")).kind(), Wire.EXCEPTION);
        finish("[] status 0"); // From the past.
    }

    private int endOfHistory(boolean backwards) throws IOException {
        wire.ask(129, 3, backwards);
        ByteBuffer rest = wire.resume().rest();
        Wire.location(rest);
        return rest.get();
    }

    void dropping() throws Exception {
        start("churning");
        wire.ask(129, 1, 0L);
        runTo("end");
        Wire.check(List.of(endOfHistory(true), endOfHistory(false)), List.of(1, 2));
        finish("[] status 0");
    }

    void threads() throws Exception {
        start("contending");
        wire.ask(129, 1, 0L);
        runTo("end");
        Wire.check(List.of(wire.staticValue(type, "spoiled"), endOfHistory(true), wire.staticValue(type, "spoiled")), List.of(400_000L, 0, 0L));
        Wire.check(List.of(endOfHistory(false), wire.staticValue(type, "spoiled")), List.of(2, 400_000L));
        wire.ask(129, 2);
        finish("[] status 0");
    }

    void attaching() throws Exception {
        launch("-XX:+StartAttachListener", "Extended", "running");
        Wire.check(debuggee.readLine(), "running");
        for (int visit = 0; visit < 2; visit++) {
            if (visit > 0) wire.ask(1, 6);
            Thread.sleep(200); // The loop gets compiled.
            wire = Wire.attach(debuggee.process.pid());
            wire.ask(1, 8); // Or the breakpoint could be hit before the resumption that is meant to reach it.
            type = wire.findClass("LExtended;");
            runTo("visit");
            Wire.check(topMethod(thread), "visit");
        }
        wire.ask(3, 2, type, List.of(Wire.all(Wire.named(wire.fields(type), "done"), true)));
        finish("[] status 0");
    }

    void servingToolsWhileSuspended() throws Exception {
        start("visits");
        Process jstack = new ProcessBuilder(System.getProperty("java.home") + "/bin/jstack", "" + debuggee.process.pid()).start();
        Wire.check(new String(jstack.getInputStream().readAllBytes()).contains("at Extended.begin"), true);
        finish("[] status 0");
    }

    void waitingOutOfMemory() throws Exception {
        launch("-XX:+StartAttachListener", "-XX:+WaitForDebuggerOnOutOfMemoryError", "-Xmx16m", "Extended", "exhausting");
        Wire.check(debuggee.readLine(), "java.lang.OutOfMemoryError: Java heap space");
        Wire.check(debuggee.readLine(), "Waiting for a debugger: cjdb -p " + debuggee.process.pid());
        wire = Wire.attach(debuggee.process.pid());
        List<Wire.Frame> frames = wire.frames(wire.nextEvent().thread());
        Wire.Location leak = wire.start(wire.findClass("LExtended;"), "leak");
        Wire.check(frames.stream().anyMatch(frame -> frame.location().method() == leak.method()), true);
        wire.close();
        Wire.check(debuggee.finish().endsWith("status 1"), true);
    }

    void losingTheConnection() throws Exception {
        start("running");
        wire.ask(1, 8);
        wire.request(Wire.BREAKPOINT, Wire.SUSPEND_ALL, Wire.at(wire.start(type, "visit")));
        wire.write(new byte[] {0, 0, 0, 3, 0, 0, 0, 0, 0, 1, 1}); // Shorter than its own header.
        List<String> lines = List.of(debuggee.readLine(), debuggee.readLine(), debuggee.readLine());
        Wire.check(lines.contains("running"), true);
        String listening = lines.stream().filter(line -> line.startsWith("Listening")).findFirst().orElseThrow();
        wire = Wire.connect(Integer.parseInt(listening.replaceAll("\\D", "")));
        Wire.check(wire.refusal(11, 1, thread), 20);
        wire.ask(1, 10, 7);
        finish("[] status 7");
    }

    void badPackets() throws Exception {
        start("visits");
        Wire.Location visit = wire.start(type, "visit");
        Wire.check(wire.refusal(99, 1), 99);
        Wire.check(wire.refusal(2, 1), 113);
        Wire.check(wire.refusal(2, 1, thread), 21);
        Wire.check(wire.refusal(11, 1, type), 10);
        Wire.check(wire.refusal(6, 1, type, visit.method() + 8), 23);
        Wire.check(wire.refusal(2, 6, type, List.of(Wire.named(wire.fields(type), "id"))), 25);
        Wire.check(wire.refusal(3, 2, type, List.of(Wire.all(Wire.named(wire.fields(type), "numbers"), thread))), 34);
        Wire.check(wire.refusal(15, 1, Wire.BREAKPOINT, Wire.SUSPEND_ALL, List.of(Wire.at(new Wire.Location(type, visit.method(), 9)))), 24);
        Wire.check(wire.refusal(15, 1, Wire.BREAKPOINT, Wire.SUSPEND_ALL, List.of()), ILLEGAL_ARGUMENT);
        Object endless = Wire.all((byte) 128, List.of(Op.JUMP.of(0)));
        Wire.check(wire.refusal(15, 1, Wire.BREAKPOINT, Wire.SUSPEND_ALL, List.of(Wire.at(visit), endless)), ILLEGAL_ARGUMENT);

        Random random = new Random(1);
        Object[] words = {type, thread, visit.method(), wire.frames(thread).get(0).id(), 0L, -1L, 0, 1, -1, Integer.MAX_VALUE, 'L', "x"};
        for (int i = 0; i < 3000; i++) {
            int set = new int[] {2, 3, 4, 6, 9, 10, 12, 13, 14, 16, 17, 18}[random.nextInt(12)], number = 1 + random.nextInt(set == 2 ? 19 : 10);
            wire.refusal(set, number, random.ints(random.nextInt(6), 0, words.length).mapToObj(index -> words[index]).toArray());
        }
        runTo("end");
        finish("[] status 0");
    }
}
