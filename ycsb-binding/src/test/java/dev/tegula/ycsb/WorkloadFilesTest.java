package dev.tegula.ycsb;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadFilesTest {
  @ParameterizedTest
  @CsvSource({
    "a, 0.5,  0.5,  0,    0,    0,   zipfian",
    "b, 0.95, 0.05, 0,    0,    0,   zipfian",
    "c, 1,    0,    0,    0,    0,   zipfian",
    "d, 0.95, 0,    0.05, 0,    0,   latest",
    "e, 0,    0,    0.05, 0.95, 0,   zipfian",
    "f, 0.5,  0,    0,    0,    0.5, zipfian"
  })
  void eachStatesAllOfTheStandardMix(
      String letter,
      String read,
      String update,
      String insert,
      String scan,
      String both,
      String keys)
      throws IOException {
    Properties workload = new Properties();
    try (InputStream in = TegulaClient.class.getResourceAsStream("workloads/workload" + letter)) {
      workload.load(in);
    }

    assertThat(workload)
        .containsEntry("readproportion", read)
        .containsEntry("updateproportion", update)
        .containsEntry("insertproportion", insert)
        .containsEntry("scanproportion", scan)
        .containsEntry("readmodifywriteproportion", both)
        .containsEntry("requestdistribution", keys);
  }
}
