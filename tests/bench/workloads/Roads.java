import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The VM's slower roads. Runs the static method named by the first argument, and prints its result and seconds. */
public class Roads {
    static final byte[] BLOCK = "sixteen KiB of text, in 32 bytes".repeat(512).getBytes();

    interface Action {
        void run() throws Exception;
    }

    public static class Sample {
        public int count;

        public int add(int n) {
            return count += n;
        }
    }

    static class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static byte[] sampleBytes() throws IOException {
        try (InputStream in = Roads.class.getResourceAsStream("Roads$Sample.class")) {
            return in.readAllBytes();
        }
    }

    static Thread start(Action action) {
        Thread thread = new Thread(null, () -> {
            try {
                action.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, "worker");
        thread.start();
        return thread;
    }

    static void inThreads(int count, Action action) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(start(action));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void onLargeStack(Runnable action) throws InterruptedException {
        Thread thread = new Thread(null, action, "deep", 1L << 30);
        thread.start();
        thread.join();
    }

    static int atDepth(int depth, IntUnaryOperator action) {
        return depth == 0 ? action.applyAsInt(0) : atDepth(depth - 1, action) + 1;
    }

    static long reflectiveCalls(int n) throws Exception {
        Method add = Sample.class.getMethod("add", int.class);
        Field count = Sample.class.getField("count");
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Sample sample = Sample.class.getConstructor().newInstance();
            add.invoke(sample, i & 63);
            sum += count.getInt(sample);
        }
        return sum;
    }

    static long reflectiveListing(int n) throws Exception {
        byte[] bytes = sampleBytes();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Class<?> fresh = new Definer().define(bytes);
            sum += fresh.getMethods().length + fresh.getFields().length + fresh.getConstructors().length;
        }
        return sum;
    }

    static long proxyCalls(int n) {
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(null,
                new Class<?>[] {IntUnaryOperator.class}, (self, method, arguments) -> (int) arguments[0] & 7);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += proxy.applyAsInt(i);
        }
        return sum;
    }

    static long exceptions(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                atDepth(10, x -> Integer.parseInt("no number"));
            } catch (NumberFormatException e) {
                sum++;
            }
        }
        return sum;
    }

    static long stackTraces(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += atDepth(30, x -> new Throwable().getStackTrace()[5].getLineNumber());
        }
        return sum;
    }

    static long stackWalks(int n) {
        StackWalker walker = StackWalker.getInstance();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += atDepth(30, x -> walker.walk(s -> s.mapToInt(frame -> frame.getMethodName().length()).sum()));
        }
        return sum;
    }

    static long deepStack(int n) throws InterruptedException {
        long[] sum = {0};
        onLargeStack(() -> {
            for (int i = 0; i < 20; i++) {
                sum[0] += atDepth(n, x -> {
                    System.gc();
                    return StackWalker.getInstance().walk(frames -> (int) frames.count());
                });
            }
        });
        return sum[0];
    }

    static int nestLocks(Object[] locks, int depth) {
        if (depth == locks.length) {
            return 0;
        }
        synchronized (locks[depth]) {
            return nestLocks(locks, depth + 1) + 1;
        }
    }

    static long nestedLocks(int n) throws InterruptedException {
        Object[] locks = new Object[n];
        Arrays.setAll(locks, i -> new Object());
        long[] sum = {0};
        onLargeStack(() -> {
            for (int i = 0; i < 500; i++) {
                sum[0] += nestLocks(locks, 0);
            }
        });
        return sum[0];
    }

    static long failedChecks(int n) {
        int[] numbers = {1, 2, 3};
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += numbers[i % 5];
            } catch (ArrayIndexOutOfBoundsException e) {
                sum--;
            }
        }
        return sum;
    }

    static long allocatingThreads(int n) throws InterruptedException {
        inThreads(n, () -> {
            Object[] recent = new Object[64];
            for (int i = 0; i < 400_000; i++) {
                recent[i % recent.length] = new int[8];
            }
        });
        return n;
    }

    static long hugeArrays(int mebibytes) {
        long sum = 0;
        for (int i = 0; i < 6; i++) {
            byte[] bytes = new byte[mebibytes << 20];
            Arrays.fill(bytes, (byte) i);
            sum += bytes[i];
        }
        return sum;
    }

    static long byteLoops(int n) {
        byte[] mixed = new byte[BLOCK.length];
        for (int round = 0; round < n; round++) {
            for (int i = 0; i < mixed.length; i++) {
                mixed[i] = (byte) (mixed[i] + BLOCK[i] ^ round);
            }
        }
        return Arrays.hashCode(mixed);
    }

    static long randomNumbers(int n) {
        Random random = new Random(1);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += random.nextInt();
        }
        return sum;
    }

    static long nativeCalls(int n) {
        Adler32 checksum = new Adler32();
        byte[] bytes = {1, 2, 3, 4};
        for (int i = 0; i < n; i++) {
            checksum.update(i);
            checksum.update(bytes);
        }
        return checksum.getValue();
    }

    static long contendedMonitor(int n) throws InterruptedException {
        Sample shared = new Sample();
        inThreads(8, () -> {
            for (int i = 0; i < n / 8; i++) {
                synchronized (shared) {
                    shared.add(1);
                }
            }
        });
        return shared.count;
    }

    static long contendedLock(int n) throws InterruptedException {
        Sample shared = new Sample();
        ReentrantLock lock = new ReentrantLock();
        inThreads(8, () -> {
            for (int i = 0; i < n / 8; i++) {
                lock.lock();
                shared.add(1);
                lock.unlock();
            }
        });
        return shared.count;
    }

    static long waitAndNotify(int n) throws InterruptedException {
        Sample turn = new Sample();
        inThreads(2, () -> {
            synchronized (turn) {
                while (turn.add(1) < n) {
                    turn.notify();
                    turn.wait();
                }
                turn.notify();
            }
        });
        return turn.count;
    }

    static long handOffs(int n) throws InterruptedException {
        SynchronousQueue<Integer> queue = new SynchronousQueue<>();
        start(() -> {
            for (int i = 0; i < n; i++) {
                queue.put(i);
            }
        });
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += queue.take();
        }
        return sum;
    }

    static long threadStarts(int n) throws InterruptedException {
        Sample shared = new Sample();
        for (int i = 0; i < n; i++) {
            inThreads(1, () -> shared.add(1));
        }
        return shared.count;
    }

    static long liveThreads(int n) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(n);
        CountDownLatch released = new CountDownLatch(1);
        long[] seen = {0};
        start(() -> {
            started.await();
            for (int i = 0; i < 10; i++) {
                System.gc();
                seen[0] += Thread.getAllStackTraces().size() / n;
            }
            released.countDown();
        });
        inThreads(n, () -> {
            started.countDown();
            released.await();
        });
        return seen[0];
    }

    static long liveClasses(int n) throws Exception {
        byte[] bytes = sampleBytes();
        String text = new String(bytes, "ISO-8859-1");
        Definer loader = new Definer();
        List<Object> instances = new ArrayList<>();
        for (int i = 0; i < n; i++) {
            byte[] renamed = text.replace("Roads$Sample", "Cls" + (100_000_000 + i)).getBytes("ISO-8859-1");
            instances.add(loader.define(renamed).getConstructor().newInstance());
        }
        System.gc();
        return instances.size();
    }

    static long unloadedClasses(int n) throws Exception {
        byte[] bytes = sampleBytes();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += new Definer().define(bytes).getConstructor().newInstance().toString().indexOf('@');
        }
        return sum;
    }

    static long internedStrings(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += ("key " + i % (n / 4)).intern().length();
        }
        return sum;
    }

    static long fileStreams(int n) throws IOException {
        Path path = Files.createTempFile("roads", null);
        byte[] line = "a line of thirty-two characters\n".getBytes();
        long sum = 0;
        try (FileOutputStream out = new FileOutputStream(path.toFile());
                FileInputStream in = new FileInputStream(path.toFile());
                BufferedReader reader = Files.newBufferedReader(path)) {
            for (int i = 0; i < n; i++) {
                out.write(line);
                sum += in.read(line) + reader.readLine().length();
            }
        } finally {
            Files.delete(path);
        }
        return sum;
    }

    static long directBuffers(int n) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
        long sum = 0;
        try (FileChannel zeros = FileChannel.open(Path.of("/dev/zero"))) {
            for (int i = 0; i < n; i++) {
                zeros.read(buffer.clear());
                for (buffer.flip().putInt(0, i); buffer.hasRemaining(); ) {
                    sum += buffer.getLong();
                }
            }
        }
        return sum;
    }

    static long checksum(Checksum checksum, int n) {
        for (int i = 0; i < n; i++) {
            checksum.update(BLOCK);
        }
        return checksum.getValue();
    }

    static long crc32(int n) {
        return checksum(new CRC32(), n);
    }

    static long crc32c(int n) {
        return checksum(new CRC32C(), n);
    }

    static long adler32(int n) {
        return checksum(new Adler32(), n);
    }

    static long digest(String algorithm, int n) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        for (int i = 0; i < n; i++) {
            digest.update(BLOCK);
        }
        return Arrays.hashCode(digest.digest());
    }

    static long md5(int n) throws GeneralSecurityException {
        return digest("MD5", n);
    }

    static long sha1(int n) throws GeneralSecurityException {
        return digest("SHA-1", n);
    }

    static long sha256(int n) throws GeneralSecurityException {
        return digest("SHA-256", n);
    }

    static long sha512(int n) throws GeneralSecurityException {
        return digest("SHA-512", n);
    }

    static long aes(String mode, int n) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
        SecretKeySpec key = new SecretKeySpec(BLOCK, 0, 32, "AES");
        byte[] out = new byte[BLOCK.length + 16];
        long sum = 0;
        for (int i = 0; i < n; i++) {
            byte[] iv = ByteBuffer.allocate(mode.equals("GCM") ? 12 : 16).putInt(i).array();
            cipher.init(Cipher.ENCRYPT_MODE, key,
                    mode.equals("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv));
            sum += out[cipher.doFinal(BLOCK, 0, BLOCK.length, out) - 1];
        }
        return sum;
    }

    static long aesGcm(int n) throws GeneralSecurityException {
        return aes("GCM", n);
    }

    static long aesCbc(int n) throws GeneralSecurityException {
        return aes("CBC", n);
    }

    static long modularPowers(int n) {
        Random random = new Random(1);
        BigInteger modulus = new BigInteger(2048, random).setBit(0);
        BigInteger x = new BigInteger(2000, random);
        for (int i = 0; i < n; i++) {
            x = x.modPow(modulus, modulus);
        }
        return x.longValue();
    }

    static long base64(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += Base64.getDecoder().decode(Base64.getEncoder().encode(BLOCK))[i % BLOCK.length];
        }
        return sum;
    }

    static long transcendentals(int n) {
        double sum = 0;
        for (int i = 1; i <= n; i++) {
            sum += Math.sin(i) + Math.log(i) + Math.exp(1.0 / i) + Math.pow(i, 0.3) + Math.atan2(i, 7);
        }
        return (long) (sum / 1000);
    }

    public static void main(String[] args) throws Exception {
        Method road = Roads.class.getDeclaredMethod(args[0], int.class);
        long start = System.nanoTime();
        Object result = road.invoke(null, Integer.parseInt(args[1]));
        System.out.println(result + " " + (System.nanoTime() - start) / 1e9);
    }
}
