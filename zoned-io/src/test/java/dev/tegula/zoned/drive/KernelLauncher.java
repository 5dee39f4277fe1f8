package dev.tegula.zoned.drive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.platform.engine.discovery.ClassNameFilter.includeClassNamePatterns;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClasspathRoots;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs the classes named Kernel*Test in a directory, without Maven, for {@code .ci/devices}. */
public final class KernelLauncher {
  private KernelLauncher() {}

  public static void main(String[] arguments) {
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClasspathRoots(Set.of(Path.of(arguments[0]))))
                .filters(includeClassNamePatterns("(.*\\.)?Kernel[^.]*Test"))
                .build(),
            listener,
            new Progress(out));
    TestExecutionSummary summary = listener.getSummary();
    summary.printFailuresTo(out, 30);
    long passed = summary.getTestsSucceededCount();
    long failed = summary.getTotalFailureCount();
    long skipped = summary.getTestsAbortedCount() + summary.getTestsSkippedCount();
    out.println("In all: " + passed + " passed, " + failed + " failed, " + skipped + " skipped");
    System.exit(failed == 0 && passed > 0 ? 0 : 1);
  }

  /** Prints a line for each group of tests, and for each test that did not pass. */
  private static final class Progress implements TestExecutionListener {
    private final PrintWriter out;
    private final List<String> remarks = new ArrayList<>();
    private int passed;

    Progress(PrintWriter out) {
      this.out = out;
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
      if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
        String verdict =
            result.getStatus() == TestExecutionResult.Status.FAILED ? "FAILED" : "skipped";
        String reason = result.getThrowable().map(Throwable::getMessage).orElse("");
        remarks.add("  " + verdict + " " + test.getDisplayName() + ": " + reason);
      } else if (test.isTest()) {
        passed++;
      }
      if (test.isContainer() && (passed > 0 || !remarks.isEmpty())) {
        out.println(test.getDisplayName() + ": " + passed + " passed");
        remarks.forEach(out::println);
        remarks.clear();
        passed = 0;
      }
    }
  }
}
