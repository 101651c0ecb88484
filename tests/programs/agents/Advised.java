import static net.bytebuddy.matcher.ElementMatchers.named;

import java.lang.instrument.Instrumentation;
import java.util.StringJoiner;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;

/** Has Byte Buddy retransform a class of its own and one of the JDK's, both loaded and in use, and then undo that. */
public class Advised {
    public static class Shout {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) String result) {
            if (result.startsWith("hello")) result = result.toUpperCase();
        }
    }

    static String greet() {
        return "hello";
    }

    static void print() {
        System.out.println(greet() + " " + new StringJoiner(" ").add("hello").add("there"));
    }

    public static void main(String[] args) {
        Instrumentation instrumentation = Instrumented.instrumentation;
        print();
        var transformer = new AgentBuilder.Default().disableClassFormatChanges().ignore(named(""))
            .with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION)
            .with(AgentBuilder.Listener.StreamWriting.toSystemOut().withErrorsOnly())
            .type(named("Advised").or(named("java.util.StringJoiner")))
            .transform((builder, type, loader, module, domain) -> builder.visit(Advice.to(Shout.class).on(named("greet").or(named("toString")))))
            .installOn(instrumentation);
        print();
        transformer.reset(instrumentation, AgentBuilder.RedefinitionStrategy.RETRANSFORMATION);
        print();
    }
}
