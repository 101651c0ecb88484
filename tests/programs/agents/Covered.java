import java.io.File;
import java.util.stream.IntStream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.tools.ExecFileLoader;

/** A program that leaves some of its code unrun. Given the file that JaCoCo wrote, it prints the coverage instead. */
public class Covered {
    interface Shape {
        default String describe(int sides) {
            return switch (sides) {
                case 3 -> "triangle";
                case 4 -> "square";
                default -> throw new IllegalArgumentException();
            };
        }
    }

    static class Work implements Shape {
        int run() {
            int sum = IntStream.range(0, 100_000).filter(n -> n % 3 == 0 || n < 0).sum();
            try {
                return describe(3).length() + describe(sum).length();
            } catch (IllegalArgumentException e) {
                return sum > 0 ? 1 : -1;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            System.out.println(new Work().run());
            return;
        }
        ExecFileLoader data = new ExecFileLoader();
        data.load(new File(args[0]));
        for (String name : new String[] {"Covered$Shape", "Covered$Work"}) {
            CoverageBuilder coverage = new CoverageBuilder();
            new Analyzer(data.getExecutionDataStore(), coverage).analyzeClass(Covered.class.getResourceAsStream(name + ".class"), name);
            for (IClassCoverage type : coverage.getClasses()) {
                System.out.println(name + " " + type.getInstructionCounter() + " " + type.getBranchCounter() + " " + type.getLineCounter());
            }
        }
    }
}
