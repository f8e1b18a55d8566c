import java.io.*;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.meta.Bagging;
import weka.core.Instances;

/**
 * Fits WEKA's classifiers on request, so that one warm JVM serves a whole benchmark.
 *
 * A request is a line with tabs between: class name, members (0 for the single model), training
 * file, test file, seconds. The job is repeated until it has used those seconds. The answer is a
 * line of JSON: the least CPU time that fitting and predicting took, and the class probabilities.
 */
public class Runner {
    static Instances read(String path) throws IOException {
        try (Reader reader = new BufferedReader(new FileReader(path))) {
            Instances data = new Instances(reader);
            data.setClassIndex(data.numAttributes() - 1);
            return data;
        }
    }

    static Classifier build(String name, int members) throws Exception {
        Classifier base = Classifier.forName("weka.classifiers." + name, null);
        if (members == 0) return base;
        Bagging bag = new Bagging();
        bag.setClassifier(base);
        bag.setNumIterations(members);
        return bag;
    }

    static double now() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
    }

    static String answer(String[] request) throws Exception {
        Instances train = read(request[2]), test = read(request[3]);
        double[][] proba = new double[test.numInstances()][];
        double least = Double.POSITIVE_INFINITY, deadline = now() + Double.parseDouble(request[4]);
        do {
            Classifier model = build(request[0], Integer.parseInt(request[1]));
            double start = now();
            model.buildClassifier(train);
            for (int row = 0; row < proba.length; row++)
                proba[row] = model.distributionForInstance(test.instance(row)).clone();
            least = Math.min(least, now() - start);
        } while (now() < deadline);
        return "{\"seconds\":" + least + ",\"proba\":" + Arrays.deepToString(proba) + "}";
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null; )
            System.out.println(answer(line.split("\t")));
    }
}
