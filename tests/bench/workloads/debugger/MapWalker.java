import com.sun.jdi.*;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.ClassPrepareRequest;
import java.util.Map;

/** Prints how long JDI takes to read Debuggee's map from its fields, at each stop. */
public class MapWalker {
    static Value field(Value owner, String name) {
        ObjectReference object = (ObjectReference) owner;
        return object.getValue(object.referenceType().fieldByName(name));
    }

    static String walk(ReferenceType debuggee) {
        StringBuilder text = new StringBuilder();
        ArrayReference table = (ArrayReference) field(debuggee.getValue(debuggee.fieldByName("map")), "table");
        for (Value bucket : table.getValues()) {
            for (Value node = bucket; node != null; node = field(node, "next")) {
                text.append(((StringReference) field(node, "key")).value()).append(field(field(node, "value"), "value"));
            }
        }
        return text.toString();
    }

    public static void main(String[] args) throws Exception {
        LaunchingConnector connector = Bootstrap.virtualMachineManager().defaultConnector();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("options").setValue("-cp \"" + System.getProperty("java.class.path") + "\"");
        arguments.get("main").setValue("Debuggee maps " + args[0]);
        VirtualMachine vm = connector.launch(arguments);
        ClassPrepareRequest prepare = vm.eventRequestManager().createClassPrepareRequest();
        prepare.addClassFilter("Debuggee");
        prepare.enable();
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof ClassPrepareEvent prepared) {
                    Location stop = prepared.referenceType().methodsByName("stop").get(0).location();
                    vm.eventRequestManager().createBreakpointRequest(stop).enable();
                } else if (event instanceof BreakpointEvent hit) {
                    long start = System.nanoTime();
                    int length = walk(hit.location().declaringType()).length();
                    System.out.println((System.nanoTime() - start) + " ns for " + length + " characters");
                } else if (event instanceof VMDeathEvent) {
                    return;
                }
            }
            events.resume();
        }
    }
}
