import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;

/**
 * Steps through random programs on one VM, an instruction at a time. On cjvm, which has recorded them at full speed,
 * going back and going forward again must then show the same frames, locals and heap at every instruction.
 */
public class TimeTravel {
    private static final int MOST_STEPS = 400;

    private final Wire wire;
    private final long program, thread;
    private final Map<Long, List<Wire.Member>> fields = new HashMap<>(), methods = new HashMap<>();
    private final Map<Long, Integer> objectNumbers = new HashMap<>();

    /** The arguments are the commands of the reference VM and of cjvm, then seeds. */
    public static void main(String[] args) throws Exception {
        for (String seed : List.of(args).subList(2, args.length)) {
            Path source = Files.createDirectories(Path.of("seed" + seed)).resolve("Generated.java");
            Files.writeString(source, new RandomProgram(Long.parseLong(seed)).source());
            Wire.check(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-g", source.toString()), 0);
            List<String> expected;
            try (Debuggee live = new Debuggee(args[0], "seed" + seed, Debuggee.AGENT, "Generated")) {
                expected = new TimeTravel(live.readPort()).stepLive();
            }
            try (Debuggee recorded = new Debuggee(args[1], "seed" + seed, Debuggee.AGENT, "Generated")) {
                new TimeTravel(recorded.readPort()).travel(expected);
                Wire.check(recorded.finish(), "[] status 0");
            }
            System.out.println("seed " + seed + ": " + (expected.size() > 20 ? "equal" : "too short"));
        }
    }

    TimeTravel(int port) throws IOException {
        wire = Wire.connect(port);
        program = wire.runToClass("Generated");
        thread = wire.resumeUntil(Wire.BREAKPOINT, Wire.at(wire.start(program, "run"))).thread();
    }

    private Wire.Event step() throws IOException {
        return wire.resumeUntil(Wire.STEP, Wire.all((byte) 10, thread, 0, 0), Wire.all((byte) 6, "j*"),
            Wire.all((byte) 6, "sun.*"), Wire.all((byte) 6, "Skipped*"));
    }

    private Wire.Event runToEnd() throws IOException {
        return wire.resumeUntil(Wire.BREAKPOINT, Wire.at(wire.start(program, "end")));
    }

    /** The states from the start on, for as long as the test can afford, and then the state at the end. */
    private List<String> stepLive() throws IOException {
        List<String> states = new ArrayList<>();
        for (; states.size() < MOST_STEPS && wire.frames(thread).size() > 1; step()) states.add(state());
        runToEnd();
        states.add(state());
        return states;
    }

    private void setBackwards(boolean backwards) throws IOException {
        wire.ask(129, 3, backwards);
    }

    private void travel(List<String> expected) throws IOException {
        int last = expected.size() - 1;
        wire.ask(129, 1, 1L << 30);
        runToEnd();
        Wire.check(state(), expected.get(last));
        setBackwards(true);
        Wire.check(wire.resume().kind(), Wire.HISTORY_END);
        setBackwards(false);
        for (int i = 0; i < last; i++, step()) Wire.check(state(), expected.get(i));
        setBackwards(true);
        for (int i = last - 1; i >= 0; i--) {
            step();
            Wire.check(state(), expected.get(i));
        }
        setBackwards(false);
        Wire.check(wire.resume().kind(), Wire.HISTORY_END);
        Wire.check(state(), expected.get(last));
        wire.close();
    }

    private String state() throws IOException {
        StringBuilder out = new StringBuilder();
        objectNumbers.clear();
        for (Wire.Frame frame : wire.frames(thread)) describeFrame(out, frame);
        describeFields(out, 2, program, program);
        return out.toString();
    }

    private void describeFrame(StringBuilder out, Wire.Frame frame) throws IOException {
        Wire.Location at = frame.location();
        if (!methods.containsKey(at.type())) methods.put(at.type(), wire.methods(at.type()));
        for (Wire.Member method : methods.get(at.type())) out.append(method.id() == at.method() ? method.name() + "@" + at.bci() : "");
        ByteBuffer table = wire.ask(6, 2, at.type(), at.method());
        table.getInt();
        Map<Integer, Object> slots = new java.util.TreeMap<>();
        for (int left = table.getInt(); left > 0; left--) {
            long start = table.getLong();
            Wire.text(table);
            char tag = Wire.text(table).charAt(0);
            int length = table.getInt(), slot = table.getInt();
            if (start <= at.bci() && at.bci() < start + length) slots.put(slot, Wire.all(slot, tag));
        }
        describeValues(out, wire.ask(16, 1, thread, frame.id(), List.copyOf(slots.values())), 0);
        out.append("\n");
    }

    private void describeFields(StringBuilder out, int commandSet, long holder, long type) throws IOException {
        if (!fields.containsKey(type)) fields.put(type, wire.fields(type));
        List<Long> ids = fields.get(type).stream().map(Wire.Member::id).toList();
        describeValues(out, wire.ask(commandSet, commandSet == 2 ? 6 : 2, holder, ids), 0);
    }

    /** `tag` is 0 if each value has its own. */
    private void describeValues(StringBuilder out, ByteBuffer values, int tag) throws IOException {
        out.append("(");
        for (int left = values.getInt(); left > 0; left--) {
            int own = tag == 0 ? values.get() : tag;
            long bits = Wire.bits(values, own);
            if ((own == 'L' || own == '[') && bits != 0) describeObject(out, own, bits);
            else out.append(bits);
            out.append(" ");
        }
        out.append(")");
    }

    private void describeObject(StringBuilder out, int tag, long id) throws IOException {
        boolean isNew = objectNumbers.putIfAbsent(id, objectNumbers.size()) == null;
        out.append("#").append(objectNumbers.get(id));
        if (!isNew) return;
        if (tag == '[') {
            if (wire.ask(13, 1, id).getInt() == 0) return;
            ByteBuffer elements = wire.ask(13, 2, id, 0, -1);
            int elementTag = elements.get();
            describeValues(out, elements, elementTag == 'L' ? 0 : elementTag);
        } else {
            long type = Wire.taggedBits(wire.ask(9, 1, id));
            if (Wire.text(wire.ask(2, 1, type)).equals("LNode;")) describeFields(out, 9, id, type);
        }
    }
}
