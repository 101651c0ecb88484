import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Checksums, digests, ciphers and codes, for which the VM has its own code, fed pieces of random sizes. */
public class Digesting {
    static final Random RANDOM = new Random(7);

    static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static void sums() throws GeneralSecurityException {
        byte[] data = randomBytes(2400);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            for (int length = 0; length < 2000; length += 1 + length / 100) {
                checksum.update(data, RANDOM.nextInt(300), length);
                checksum.update(-length);
            }
            byte[] ones = new byte[50_000];
            Arrays.fill(ones, (byte) -1);
            checksum.update(ones);
            System.out.println(checksum.getValue());
        }
        for (String algorithm : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512")) {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            for (int length = 0; length < 300; length += 7) {
                digest.update(data, RANDOM.nextInt(300), length);
            }
            System.out.println(Arrays.toString(digest.digest()));
        }
    }

    static byte[] inPieces(Cipher cipher, byte[] in) throws GeneralSecurityException {
        byte[] out = new byte[in.length + 64];
        int written = 0;
        for (int read = 0, length; read < in.length; read += length) {
            length = Math.min(RANDOM.nextInt(90), in.length - read);
            written += cipher.update(in, read, length, out, written);
        }
        return Arrays.copyOf(out, written + cipher.doFinal(out, written));
    }

    static void roundTrip(String transformation, int keyBytes, AlgorithmParameterSpec iv)
            throws GeneralSecurityException {
        SecretKeySpec key = new SecretKeySpec(randomBytes(keyBytes), transformation.split("/")[0]);
        byte[] plain = randomBytes(500 + RANDOM.nextInt(16));
        Cipher cipher = Cipher.getInstance(transformation);
        cipher.init(Cipher.ENCRYPT_MODE, key, iv);
        byte[] secret = inPieces(cipher, plain);
        cipher.init(Cipher.DECRYPT_MODE, key, iv);
        System.out.println(Arrays.hashCode(secret) + " " + Arrays.equals(inPieces(cipher, secret), plain));
    }

    static int decoded(Base64.Decoder decoder, byte[] text) {
        try {
            return Arrays.hashCode(decoder.decode(text));
        } catch (IllegalArgumentException e) {
            return e.getMessage().hashCode();
        }
    }

    static void base64(Base64.Encoder encoder, Base64.Decoder decoder) {
        int hash = 0;
        for (int length = 1; length < 200; length++) {
            byte[] text = encoder.encode(randomBytes(length));
            hash = hash * 31 + Arrays.hashCode(text) + decoded(decoder, text);
            text[RANDOM.nextInt(text.length)] = (byte) RANDOM.nextInt();
            hash = hash * 31 + decoded(decoder, text);
        }
        System.out.println(hash);
    }

    // All ones make the most carries.
    static BigInteger bigNumber(int bits) {
        return RANDOM.nextInt(3) == 0 ? BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE)
                : new BigInteger(bits, RANDOM);
    }

    static void bigNumbers() {
        int hash = 0;
        for (int bits = 30; bits < 20_000; bits += 1 + bits / 9) {
            BigInteger x = bigNumber(bits), y = bigNumber(1 + RANDOM.nextInt(bits));
            hash = hash * 31 + List.of(x.multiply(y), x.multiply(x), x.pow(2),
                    y.modPow(BigInteger.valueOf(37), x.setBit(0))).hashCode();
        }
        System.out.println(hash);
    }

    static void edgesOfMath() {
        double[] edges = {0.0, -0.0, 1, -1, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        for (double x : edges) {
            System.out.println(List.of((float) Math.sin(x), (float) Math.cos(x), (float) Math.tan(x),
                    (float) Math.exp(x), Math.log(x)));
            for (double y : edges) {
                System.out.print(Math.pow(x, y) + " ");
            }
        }
        System.out.println(Math.pow(-3, 33) + " " + Math.pow(10, 15) + " " + Math.pow(-8, 1.0 / 3));
    }

    public static void main(String[] args) throws GeneralSecurityException {
        sums();
        base64(Base64.getEncoder(), Base64.getDecoder());
        base64(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder());
        base64(Base64.getMimeEncoder(), Base64.getMimeDecoder());
        bigNumbers();
        byte[] nearlyWrapped = new byte[16];
        Arrays.fill(nearlyWrapped, 1, 16, (byte) -1);
        for (int keyBytes = 16; keyBytes <= 32; keyBytes += 8) {
            roundTrip("AES/ECB/PKCS5Padding", keyBytes, null);
            roundTrip("AES/CBC/PKCS5Padding", keyBytes, new IvParameterSpec(randomBytes(16)));
            roundTrip("AES/CTR/NoPadding", keyBytes, new IvParameterSpec(nearlyWrapped));
            roundTrip("AES/GCM/NoPadding", keyBytes, new GCMParameterSpec(128, randomBytes(12)));
        }
        roundTrip("DES/CBC/PKCS5Padding", 8, new IvParameterSpec(randomBytes(8)));
        roundTrip("DES/CTR/NoPadding", 8, new IvParameterSpec(randomBytes(8)));
        edgesOfMath();
    }
}
