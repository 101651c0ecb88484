import com.sun.jdi.*;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Debugs the scenes of Subject through JDI, and prints what it sees, which must be the same on every VM. */
public class Transcript {
    private final VirtualMachine vm;
    private final EventRequestManager requests;
    private ThreadReference thread;
    private ClassType subject;

    /** The arguments are a VM's command and the scenes. */
    public static void main(String[] args) throws Exception {
        List<String> scenes = List.of(args).subList(1, args.length);
        List<String> arguments = new ArrayList<>(List.of(Debuggee.AGENT, "Subject"));
        arguments.addAll(scenes);
        try (Debuggee debuggee = new Debuggee(args[0], Debuggee.ownClassPath(), arguments.toArray(String[]::new))) {
            Transcript transcript = new Transcript(debuggee.readPort());
            for (String scene : scenes) {
                System.out.println("== " + scene);
                Transcript.class.getDeclaredMethod(scene).invoke(transcript);
            }
            transcript.vm.dispose();
            System.out.println(debuggee.finish());
        }
    }

    Transcript(int port) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(candidate -> candidate.name().endsWith("SocketAttach")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("localhost");
        arguments.get("port").setValue(Integer.toString(port));
        vm = connector.attach(arguments);
        requests = vm.eventRequestManager();
        thread = ((VMStartEvent) vm.eventQueue().remove().iterator().next()).thread();
        subject = (ClassType) awaitClass("Subject");
    }

    private static String text(Location location) {
        if (location == null) return "nowhere";
        if (location.method().isObsolete()) return "an obsolete method";
        return location.method().name() + ":" + location.lineNumber() + "@" + location.codeIndex();
    }

    private static String text(Value value) {
        if (!(value instanceof ObjectReference) || value instanceof StringReference) return "" + value;
        return value.type().name().replaceAll("Lambda.*", "Lambda");
    }

    private static String details(Event event) {
        if (event instanceof ModificationWatchpointEvent write) return text(write.valueCurrent()) + " to " + text(write.valueToBe());
        if (event instanceof WatchpointEvent read) return text(read.valueCurrent()) + " in " + text(read.object());
        if (event instanceof MethodExitEvent exit) return text(exit.returnValue());
        if (event instanceof ExceptionEvent thrown) return text(thrown.exception()) + " to " + text(thrown.catchLocation());
        return "";
    }

    private EventSet nextEvents() throws InterruptedException {
        vm.resume();
        EventSet events = vm.eventQueue().remove(60_000);
        if (events == null) throw new AssertionError("no event came");
        List<String> lines = new ArrayList<>();
        for (Event event : events) {
            String kind = event.getClass().getSimpleName().replace("EventImpl", "");
            String line = kind;
            // HotSpot places a thread that waits for a monitor after its instruction.
            if (event instanceof LocatableEvent at && !kind.startsWith("Monitor")) line += " " + text(at.location()) + " " + details(event);
            // After a skipped frame, HotSpot ends a line step at a method's second instruction.
            boolean isLineStep = event.request() instanceof StepRequest step && step.size() == StepRequest.STEP_LINE;
            lines.add(isLineStep ? line.replaceAll("@\\d+", "") : line);
        }
        System.out.println(String.join("| ", lines));
        return events;
    }

    private <R extends EventRequest> R enable(R request, Consumer<R> filter) {
        filter.accept(request);
        request.enable();
        return request;
    }

    private ReferenceType awaitClass(String name) throws InterruptedException {
        EventRequest request = enable(requests.createClassPrepareRequest(), it -> it.addClassFilter(name));
        ClassPrepareEvent event = (ClassPrepareEvent) nextEvents().iterator().next();
        requests.deleteEventRequest(request);
        return event.referenceType();
    }

    private BreakpointRequest breakAt(ReferenceType type, String mark) throws Exception {
        Location location = type.locationsOfLine(Debuggee.markedLine("Subject.java", mark)).get(0);
        return enable(requests.createBreakpointRequest(location), it -> {});
    }

    private void runTo(ReferenceType type, String mark) throws Exception {
        EventRequest request = breakAt(type, mark);
        nextEvents();
        requests.deleteEventRequest(request);
    }

    private void runTo(String mark) throws Exception {
        runTo(subject, mark);
    }

    private void watchEvents(int count, EventRequest... temporary) throws InterruptedException {
        for (int i = 0; i < count; i++) nextEvents();
        requests.deleteEventRequests(List.of(temporary));
    }

    private void step(int size, int depth, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            watchEvents(1, enable(requests.createStepRequest(thread, size, depth), it -> {
                for (String library : List.of("java.*", "jdk.*", "sun.*")) it.addClassExclusionFilter(library);
                it.addCountFilter(1);
            }));
        }
    }

    private void printFrames(int count) throws Exception {
        for (StackFrame frame : thread.frames(0, count)) {
            StringBuilder line = new StringBuilder("  " + text(frame.location()));
            for (LocalVariable variable : frame.visibleVariables()) {
                line.append(" ").append(variable.name()).append("=").append(text(frame.getValue(variable)));
            }
            System.out.println(line);
        }
    }

    private void setLocal(int depth, String name, Value value) throws Exception {
        thread.frame(depth).setValue(thread.frame(depth).visibleVariableByName(name), value);
    }

    void stepping() throws Exception {
        runTo("walk");
        step(StepRequest.STEP_LINE, StepRequest.STEP_INTO, 27);
        runTo("walk");
        step(StepRequest.STEP_LINE, StepRequest.STEP_OVER, 11);
        runTo("walk");
        step(StepRequest.STEP_MIN, StepRequest.STEP_OVER, 30);
        runTo("factorial");
        step(StepRequest.STEP_LINE, StepRequest.STEP_OVER, 1);
        printFrames(2);
        runTo("twice");
        step(StepRequest.STEP_LINE, StepRequest.STEP_OUT, 2);
        runTo("walk");
        EventRequest together = breakAt(subject, "twice");
        step(StepRequest.STEP_MIN, StepRequest.STEP_INTO, 6);
        requests.deleteEventRequest(together);
    }

    void skipping() throws Exception {
        runTo("skipping");
        step(StepRequest.STEP_LINE, StepRequest.STEP_INTO, 4);
    }

    void throwing() throws Exception {
        runTo("twice");
        EventRequest thrown = enable(requests.createExceptionRequest(null, true, false), it -> it.addClassFilter(subject));
        nextEvents();
        printFrames(2);
        setLocal(0, "n", vm.mirrorOf(7));
        thread.popFrames(thread.frame(0));
        printFrames(1);
        watchEvents(1, thrown);
        printFrames(2);
        step(StepRequest.STEP_LINE, StepRequest.STEP_OUT, 1);
    }

    /** Leaves one frame or two at each kind of exception, with arguments that make the second try succeed. */
    void popping() throws Exception {
        for (int round = 0; round < 4; round++) {
            runTo("twice");
            EventRequest thrown = enable(requests.createExceptionRequest(null, true, false), it -> it.addClassFilter(subject));
            for (int i = 0; i <= round % 2; i++) nextEvents();
            int depth = round / 2;
            setLocal(depth, round == 0 ? "divisor" : "n", vm.mirrorOf(7));
            thread.popFrames(thread.frame(depth));
            printFrames(1);
            requests.deleteEventRequest(thrown);
        }
    }

    void watching() throws Exception {
        runTo("watching");
        Field balance = subject.fieldByName("balance");
        ObjectReference second = (ObjectReference) thread.frame(0).getValue(thread.frame(0).visibleVariableByName("second"));
        watchEvents(5,
            enable(requests.createModificationWatchpointRequest(balance), it -> it.addInstanceFilter(second)),
            enable(requests.createAccessWatchpointRequest(balance), it -> {}),
            enable(requests.createAccessWatchpointRequest(subject.fieldByName("total")), it -> {}),
            enable(requests.createModificationWatchpointRequest(subject.fieldByName("total")), it -> {}),
            enable(requests.createModificationWatchpointRequest(subject.fieldByName("label")), it -> {}));
    }

    void tracing() throws Exception {
        runTo("tracing");
        watchEvents(6,
            enable(requests.createMethodEntryRequest(), it -> it.addClassFilter("*Traced")),
            enable(requests.createMethodExitRequest(), it -> it.addClassFilter("*Traced")),
            enable(requests.createExceptionRequest(null, true, true), it -> it.addClassFilter("Subject*")));
    }

    void invoking() throws Exception {
        runTo("invoking");
        Method constructor = subject.concreteMethodByName("<init>", "()V");
        ObjectReference made = subject.newInstance(thread, constructor, List.of(), 0);
        made.setValue(subject.fieldByName("label"), vm.mirrorOf("\0é\uD83D\uDE00"));
        List<Value> arguments = List.of(vm.mirrorOf(3), vm.mirrorOf(0.5), vm.mirrorOf("!"));
        Value result = made.invokeMethod(thread, subject.methodsByName("describe").get(0), arguments, ClassType.INVOKE_SINGLE_THREADED);
        System.out.println(((StringReference) result).value().chars().boxed().toList());
        try {
            subject.invokeMethod(thread, subject.methodsByName("refuse").get(0), List.of(vm.mirrorOf(1)), 0);
        } catch (InvocationException e) {
            System.out.println(text(e.exception()));
        }
        System.out.println(thread.suspendCount());
        printFrames(1);
    }

    void editing() throws Exception {
        Location rare = subject.locationsOfLine(Debuggee.markedLine("Subject.java", "inner")).get(0);
        EventRequest negative = enable(requests.createModificationWatchpointRequest(subject.fieldByName("total")),
            it -> it.addClassFilter(rare.declaringType()));
        nextEvents();
        printFrames(3);
        setLocal(2, "offset", vm.mirrorOf(1000L));
        setLocal(0, "n", vm.mirrorOf(-7L));
        printFrames(3);
        thread.popFrames(thread.frame(0));
        System.out.println(thread.ownedMonitors());
        printFrames(2);
        nextEvents();
        printFrames(3);
        nextEvents();
        thread.popFrames(thread.frame(1));
        printFrames(1);
        watchEvents(1, negative);
        thread.forceEarlyReturn(vm.mirrorOf(500L));
        watchEvents(2, enable(requests.createMethodExitRequest(), it -> it.addThreadFilter(thread)));
    }

    void spinning() throws Exception {
        runTo("spinning");
        do {
            vm.resume();
            Thread.sleep(100);
            vm.suspend();
        } while (!thread.frame(0).location().method().name().equals("spin") || thread.frame(0).visibleVariables().size() < 2);
        thread.forceEarlyReturn(vm.mirrorOf(42L));
    }

    void locking() throws Exception {
        runTo("locking");
        watchEvents(1, enable(requests.createMonitorContendedEnterRequest(), it -> it.addClassFilter(subject)));
        subject.setValue(subject.fieldByName("contentionSeen"), vm.mirrorOf(true));
        runTo("contended");
        MonitorInfo held = thread.ownedMonitorsAndFrames().get(0);
        ObjectReference lock = held.monitor();
        ThreadReference rival = lock.waitingThreads().get(0);
        System.out.println(held.stackDepth() + " " + lock.owningThread().name() + " " + lock.entryCount());
        System.out.println(rival.name() + " " + lock.equals(rival.currentContendedMonitor()));
        watchEvents(1, enable(requests.createThreadDeathRequest(), it -> it.addThreadFilter(rival)));
    }

    void reloading() throws Exception {
        runTo("reloading");
        ReferenceType type = vm.classesByName("Subject$Reloaded").get(0);
        runTo(type, "version");
        byte[] original = Transcript.class.getResourceAsStream("Subject$Reloaded.class").readAllBytes();
        String contents = new String(original, StandardCharsets.ISO_8859_1);
        for (String[] edit : new String[][] {{"version-1", "version-2"}, {"\0\7version", "\0\7vermin_"}, {"Reloaded", "Reloadex"}, {"\312\376", "??"}}) {
            try {
                vm.redefineClasses(Map.of(type, contents.replace(edit[0], edit[1]).getBytes(StandardCharsets.ISO_8859_1)));
            } catch (UnsupportedOperationException | LinkageError e) {
                System.out.println(e);
            }
        }
        System.out.println(text(thread.frame(0).location()) + ", " + text(thread.frame(1).location()));
        runTo(type, "reloaded");
    }

    void searching() throws Exception {
        runTo("searching");
        ReferenceType leaf = vm.classesByName("Subject$Leaf").get(0);
        System.out.println(vm.instanceCounts(List.of(leaf))[0] + " " + leaf.instances(1).size());
        System.out.println(leaf.instances(0).stream().map(instance -> instance.referringObjects(0).size()).sorted().toList());
    }

    void unloading() throws Exception {
        runTo("unloading");
        watchEvents(1, enable(requests.createClassUnloadRequest(), it -> it.addClassFilter("*Leaf")));
        vm.suspend();
        subject.setValue(subject.fieldByName("done"), vm.mirrorOf(true));
    }
}
