import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.management.ManagementFactory;

/** Prints what its arguments ask for, so that a test can see what an option did. */
public class Show {
  public static void main(String[] args) throws Exception {
    for (String argument : args) {
      String[] parts = argument.split(":", 2);
      switch (parts[0]) {
        case "property" -> System.out.println(System.getProperty(parts[1]));
        case "asserts" -> System.out.println(parts[1] + " " + Class.forName(parts[1]).desiredAssertionStatus());
        case "default-asserts" -> Show.class.getClassLoader().setClassAssertionStatus("Other", true);
        case "options" -> System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments());
        case "open" -> System.out.println(String.class.getDeclaredField("value").trySetAccessible());
        case "field" -> System.out.println(Integer.class.getField(parts[1]).get(null));
        case "var-handle" -> VarHandle.class.getMethod("get", Object[].class)
                .invoke(MethodHandles.arrayElementVarHandle(int[].class), (Object) new Object[0]);
        case "verbose" -> System.out.println("verbose " + ManagementFactory.getClassLoadingMXBean().isVerbose());
        case "module" -> System.out.println(ModuleLayer.boot().findModule(parts[1]).isPresent());
        case "loader" -> System.out.println(Class.forName(parts[1]).getClassLoader() == null);
        case "direct" -> java.nio.ByteBuffer.allocateDirect(Integer.parseInt(parts[1]));
        case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        case "exit" -> System.exit(Integer.parseInt(parts[1]));
        case "halt" -> Runtime.getRuntime().halt(Integer.parseInt(parts[1]));
        case "throw" -> throw new IllegalStateException("thrown");
        case "signal" -> signalSelf(parts[1]);
        case "catch" -> catchSignal(parts[1]);
        case "sleep" -> Thread.sleep(Long.parseLong(parts[1]));
        default -> System.out.println("[" + argument + "]");
      }
    }
  }

  static void signalSelf(String name) throws Exception {
    new ProcessBuilder("sh", "-c", "kill -" + name + " " + ProcessHandle.current().pid()).start().waitFor();
  }

  static void catchSignal(String name) throws Exception {
    var caught = new java.util.concurrent.CompletableFuture<Object>();
    sun.misc.Signal.handle(new sun.misc.Signal(name), caught::complete);
    signalSelf(name);
    System.out.println(caught.get());
  }
}
