import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A VM that a test has started, and that ends with the test. */
class Debuggee implements AutoCloseable {
    static final String AGENT = "-agentlib:jdwp=transport=dt_socket,server=y,address=0";

    final Process process;
    private final BufferedReader output;

    /** The command is the launcher and its options, separated by commas. */
    Debuggee(String command, String classPath, String... arguments) throws IOException {
        List<String> words = new ArrayList<>(List.of(command.split(",")));
        words.addAll(List.of("-cp", classPath));
        words.addAll(List.of(arguments));
        process = new ProcessBuilder(words).redirectErrorStream(true).start();
        output = new BufferedReader(new InputStreamReader(process.getInputStream()));
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    static String ownClassPath() {
        return System.getProperty("java.class.path");
    }

    /** The number of the line that ends with the comment, in a source file of this folder. */
    static int markedLine(String file, String mark) throws IOException {
        List<String> lines = Files.readAllLines(Path.of(System.getProperty("sources"), file));
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).endsWith("// " + mark)) return i + 1;
        }
        throw new AssertionError("no line is marked " + mark);
    }

    String readLine() throws IOException {
        return output.readLine();
    }

    int readPort() throws IOException {
        String prefix = "Listening for transport dt_socket at address: ", line = readLine();
        if (line == null || !line.startsWith(prefix)) throw new AssertionError("not listening: " + line);
        return Integer.parseInt(line.substring(prefix.length()));
    }

    /** The rest of the output, and the exit status. */
    String finish() throws InterruptedException {
        List<String> lines = output.lines().filter(line -> !line.startsWith("Listening")).toList();
        return lines + " status " + process.waitFor();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
