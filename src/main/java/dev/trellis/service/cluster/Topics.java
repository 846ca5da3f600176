package dev.trellis.service.cluster;

import dev.trellis.event.UserError;
import dev.trellis.service.wire.Channel;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * The names of one service's topics.
 *
 * @param name their prefix, and the application id
 */
public record Topics(String name) {
    public static final String STATE_STORE = "state";
    public static final String DEADLINE_STORE = "deadlines";

    public Topics {
        if (!name.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,99}")) {
            throw new UserError(
                    "--name is part of topic names, so it takes up to 100 letters, digits, dots, hyphens and underscores");
        }
    }

    public String of(Channel channel) {
        return name + "." + channel.word();
    }

    public String models() {
        return name + ".models";
    }

    /** Records on their way to their key's partition. */
    public String rerouted() {
        return name + ".rerouted";
    }

    public String tallies() {
        return name + ".tallies";
    }

    String changelog(String store) {
        return name + "-" + store + "-changelog";
    }

    /** The service's own topics that it reads events from. */
    public List<String> inputs() {
        return List.of(rerouted(), of(Channel.OBSERVATIONS), of(Channel.LABELS));
    }

    public List<String> changelogs() {
        return List.of(changelog(STATE_STORE), changelog(DEADLINE_STORE));
    }

    /** The topics that are partitioned by key, and whose counts must therefore agree. */
    public List<String> copartitioned() {
        return Stream.concat(changelogs().stream(), inputs().stream()).toList();
    }

    /** The topics that hold state: the changelogs, the learned shards and the models. */
    public List<String> stores() {
        return Stream.concat(changelogs().stream(), Stream.of(tallies(), models()))
                .toList();
    }

    public List<String> outputs() {
        return Channel.OUTPUTS.stream().map(this::of).toList();
    }

    /** The topic that a word such as {@code decoded} stands for. Any other text is a topic's own name. */
    public String resolve(String word) {
        return word.equals("models")
                        || Stream.of(Channel.values())
                                .anyMatch(channel -> channel.word().equals(word))
                ? name + "." + word
                : word;
    }

    /** The partition that Java's producer would choose for a key. */
    public static int home(byte[] key, int partitions) {
        return Utils.toPositive(Utils.murmur2(key)) % partitions;
    }
}
