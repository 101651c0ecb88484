import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A JUnit 5 suite with each kind of test and of outcome. One test fails on purpose. */
class StackTest {
    final Deque<Integer> stack = new ArrayDeque<>();

    @Test
    void refusesToPopWhenEmpty() {
        assertThrows(NoSuchElementException.class, stack::pop);
    }

    @Test
    void failsOnPurpose() {
        assertEquals(1, stack.peek().intValue());
    }

    @Test
    void isAborted() {
        assumeFalse(stack.isEmpty());
    }

    @Test
    @Disabled("shows a skipped test")
    void isSkipped() {
        assertEquals(0, stack.size());
    }

    @Test
    void savesToAFile(@TempDir Path folder) {
        assertTimeoutPreemptively(Duration.ofMinutes(5), () ->
                assertEquals("[]", Files.readString(Files.writeString(folder.resolve("stack"), "" + stack))));
    }

    @TestFactory
    Stream<DynamicTest> grows() {
        return IntStream.rangeClosed(1, 5 * Integer.getInteger("scale", 1)).mapToObj(n -> dynamicTest("to " + n, () -> {
            stack.push(n);
            assertEquals(n, stack.size());
        }));
    }

    @Nested
    class WithOneItem {
        @BeforeEach
        void push() {
            stack.push(1);
        }

        @ParameterizedTest
        @CsvSource({"2, '[2, 1]'", "-7, '[-7, 1]'"})
        void printsNewestFirst(int item, String text) {
            stack.push(item);
            assertEquals(text, stack.toString());
        }
    }
}
