package dev.trellis.service;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.models.SourceSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;

/**
 * Keeps instances with different sources from being in the consumer group together, where they could not share tasks. Each
 * member's client id says which sources it reads.
 */
final class GroupMembers {
    private static final String MARK = "-sources-";

    private final Cluster cluster;
    private final Admin admin;
    private final String group;

    /** Streams gives each thread the instance's id and a number. */
    private final Pattern own;

    GroupMembers(Cluster cluster, Admin admin, String instance) {
        this.cluster = cluster;
        this.admin = admin;
        group = cluster.topics().name();
        own = Pattern.compile(Pattern.quote(instance) + "-\\d+");
    }

    static String clientId(String base, SourceSet sources) {
        return base + MARK + sources.hash();
    }

    /**
     * Whether an instance with these sources may join now. Its own earlier members are removed if they had other sources,
     * because a static member that comes back would be given its old partitions.
     */
    boolean admit(SourceSet sources) {
        String mark = clientId("", sources);
        Map<Boolean, List<MemberDescription>> others = members().stream()
                .filter(member -> !member.clientId().contains(mark))
                .collect(Collectors.partitioningBy(member ->
                        own.matcher(member.groupInstanceId().orElse("")).matches()));
        remove(requireNonNull(others.get(true)));
        // A member whose client id names no sources is of an older release, which never switches, so do not wait for
        // it.
        return requireNonNull(others.get(false)).stream()
                .noneMatch(member -> member.clientId().contains(MARK));
    }

    private Collection<MemberDescription> members() {
        try {
            return requireNonNull(cluster.await(
                                    admin.describeConsumerGroups(List.of(group)).all())
                            .get(group))
                    .members();
        } catch (UserError e) {
            if (e.getCause() instanceof GroupIdNotFoundException) {
                return List.of();
            }
            throw e;
        }
    }

    private void remove(List<MemberDescription> members) {
        if (members.isEmpty()) {
            return;
        }
        try {
            cluster.await(admin.removeMembersFromConsumerGroup(
                            group,
                            new RemoveMembersFromConsumerGroupOptions(members.stream()
                                    .map(member -> new MemberToRemove(
                                            member.groupInstanceId().orElseThrow()))
                                    .toList()))
                    .all());
        } catch (UserError e) {
            // Their session may have ended meanwhile.
            if (!(e.getCause() instanceof UnknownMemberIdException)) {
                throw e;
            }
        }
    }
}
