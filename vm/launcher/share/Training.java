import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Uses the parts of java.base that most programs begin with, commonest first. The class archive holds what it used. */
public class Training {
    enum Colour { RED, GREEN }

    record Point(int x, String label) { }

    static Object jars(Path home) throws Exception {
        File jar = home.resolve("lib/jrt-fs.jar").toFile();
        try (JarFile file = new JarFile(jar); URLClassLoader loader = new URLClassLoader(new URL[] {jar.toURI().toURL()}, null)) {
            return List.of(file.getManifest().getMainAttributes(), file.isMultiRelease(),
                    loader.loadClass("jdk.internal.jimage.ImageHeader"), loader.getResource("META-INF/MANIFEST.MF"));
        }
    }

    static Object lambdasAndText(int count) {
        Runnable nothing = () -> { };
        nothing.run();
        Point point = new Point(count, "x" + count + ':' + 1.5 * count + (long) count + nothing);
        return String.format("%s %5d %.2f%n", point, point.hashCode(), 0.5) + Pattern.compile("(\\w+)\\s*[,;]").matcher("a, b").replaceAll("$1");
    }

    static Object collections() {
        List<Integer> numbers = IntStream.range(0, 40).boxed().filter(n -> n > 1).collect(Collectors.toCollection(ArrayList::new));
        numbers.sort(Comparator.comparing(String::valueOf));
        Map<Colour, List<Integer>> groups = numbers.stream().collect(Collectors.groupingBy(n -> Colour.values()[n % 2]));
        return List.of(new TreeMap<>(new EnumMap<>(groups)), new LinkedHashSet<>(numbers), new ArrayDeque<>(numbers), new LinkedList<>(numbers))
                .stream().map(Object::toString).collect(Collectors.joining(","));
    }

    static Object threadsAndFiles(Path home) throws Exception {
        Instant start = Instant.now();
        ExecutorService pool = Executors.newFixedThreadPool(1);
        Object lines = pool.submit(() -> Files.readAllLines(home.resolve("release"))).get();
        pool.shutdown();
        return List.of(lines, System.getenv(), Duration.between(start, Instant.now()), new Exception().getStackTrace()[0]).toString();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(args.length == 0 ? "Listing the classes that every program needs" : "Listing common classes");
        if (args.length == 0) {
            return;
        }
        Path home = Path.of(System.getProperty("java.home"));
        jars(home);
        lambdasAndText(args.length);
        Training.class.getDeclaredMethod("collections").invoke(null);
        threadsAndFiles(home);
    }
}
