package rundata.spark;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import org.apache.spark.deploy.SparkSubmit;

/** The driver's main class. It takes the arguments of spark-submit. */
public final class Driver {
  private Driver() {}

  public static void main(String[] arguments) {
    Host.connect();
    System.setOut(new PrintStream(new Printed(), true, StandardCharsets.UTF_8));
    SparkSubmit.main(arguments);
  }

  /** The program's standard output. */
  private static final class Printed extends OutputStream {
    @Override
    public void write(int b) {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
      byte[] printed = Arrays.copyOfRange(bytes, from, from + length);
      Host.send("printed", Base64.getEncoder().encodeToString(printed));
    }
  }
}
