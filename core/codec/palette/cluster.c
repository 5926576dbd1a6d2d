/* The cluster with the most error is split until there are enough, and then k-means refines them all. */
#include "core/codec/palette/cluster.h"

#include <math.h>

enum { REFINEMENTS = 4 };

/* The weighted sums of some points and of their squares. */
struct moments {
    int64_t weight, sums[4], squares[4];
};

struct colour_cluster {
    int first, end; /* In the histogram. */
    struct moments moments;
    int widest_channel;
    double error;
};

static inline void add_point(struct moments *moments, uint32_t point, int64_t weight)
{
    moments->weight += weight;
#pragma GCC unroll 4
    for (int channel = 0; channel < 4; channel++) {
        int64_t value = channel_of(point, channel);
        moments->sums[channel] += value * weight;
        moments->squares[channel] += value * weight * value;
    }
}

static double error_in(const struct moments *moments, int channel)
{
    double sum = (double)moments->sums[channel];
    return (double)moments->squares[channel] - sum * sum / (double)moments->weight;
}

static double mean_in(const struct moments *moments, int channel)
{
    return (double)moments->sums[channel] / (double)moments->weight;
}

static uint32_t mean_of(const struct moments *moments)
{
    uint32_t point = 0;
    for (int channel = 0; channel < 4; channel++)
        point |= (uint32_t)lround(mean_in(moments, channel)) << 8 * channel;
    return point;
}

static struct moments moments_of(const struct histogram *histogram, int first, int end)
{
    struct moments moments = {0};
    for (int i = first; i < end; i++)
        add_point(&moments, histogram->points[i], histogram->weights[i]);
    return moments;
}

static struct colour_cluster cluster_with(int first, int end, struct moments moments)
{
    struct colour_cluster cluster = {first, end, .moments = moments};
    for (int channel = 0; channel < 4 && end - first > 1; channel++) {
        cluster.error += error_in(&moments, channel);
        if (error_in(&moments, channel) > error_in(&moments, cluster.widest_channel))
            cluster.widest_channel = channel;
    }
    return cluster;
}

/* Moves the points at or below the mean of the widest channel to the front, and returns where they end. */
static int partition(struct histogram *histogram, const struct colour_cluster *cluster)
{
    int channel = cluster->widest_channel, middle = cluster->first;
    int mean = (int)mean_in(&cluster->moments, channel);
    uint32_t *points = histogram->points, *weights = histogram->weights;
    for (int i = cluster->first, end = cluster->end; i < end; i++) {
        uint32_t point = points[i], weight = weights[i];
        points[i] = points[middle];
        weights[i] = weights[middle];
        points[middle] = point;
        weights[middle] = weight;
        middle += channel_of(point, channel) <= mean;
    }
    return middle;
}

static void split(struct histogram *histogram, struct colour_cluster *cluster, struct colour_cluster *added)
{
    int middle = partition(histogram, cluster);
    struct moments low = moments_of(histogram, cluster->first, middle), high = cluster->moments;
    high.weight -= low.weight;
    for (int channel = 0; channel < 4; channel++) {
        high.sums[channel] -= low.sums[channel];
        high.squares[channel] -= low.squares[channel];
    }
    *added = cluster_with(middle, cluster->end, high);
    *cluster = cluster_with(cluster->first, middle, low);
}

static void split_all(struct histogram *histogram, int most, struct codebook *codebook)
{
    struct colour_cluster clusters[MAX_PALETTE_COLOURS];
    clusters[0] = cluster_with(0, histogram->count, moments_of(histogram, 0, histogram->count));
    int count = 1;
    for (; count < MIN(most, histogram->count); count++) {
        struct colour_cluster *worst = clusters;
        for (struct colour_cluster *cluster = clusters; cluster < clusters + count; cluster++)
            worst = cluster->error > worst->error ? cluster : worst;
        split(histogram, worst, &clusters[count]);
    }
    codebook->count = count;
    for (int i = 0; i < count; i++)
        codebook_set(codebook, i, mean_of(&clusters[i].moments));
}

struct members {
    struct moments moments;
    int64_t opaque_weight;
    uint32_t commonest, commonest_weight;
};

/* A flat colour that makes up most of its cluster is kept exactly, so that it needs no dithering. */
static uint32_t centre_of(const struct members *members)
{
    if (2 * (int64_t)members->commonest_weight > members->moments.weight)
        return members->commonest;
    return mean_of(&members->moments) |
           (2 * members->opaque_weight > members->moments.weight ? 0xff000000 : 0);
}

/* Returns the mean squared distance from points to their centres. */
static double refine(const struct histogram *histogram, struct codebook *codebook)
{
    ISA_CHOSEN(palette_kernels)
        ->find_nearest(codebook, histogram->points, histogram->count, histogram->clusters);
    struct members all[MAX_PALETTE_COLOURS] = {0};
    for (int i = 0; i < histogram->count; i++) {
        struct members *members = &all[histogram->clusters[i]];
        uint32_t point = histogram->points[i], weight = histogram->weights[i];
        add_point(&members->moments, point, weight);
        members->opaque_weight += channel_of(point, 3) == 255 ? weight : 0;
        if (weight > members->commonest_weight) {
            members->commonest = point;
            members->commonest_weight = weight;
        }
    }
    double error = 0, weight = 0;
    for (int i = 0; i < codebook->count; i++) {
        if (all[i].moments.weight == 0)
            continue;
        codebook_set(codebook, i, centre_of(&all[i]));
        weight += (double)all[i].moments.weight;
        for (int channel = 0; channel < 4; channel++)
            error += error_in(&all[i].moments, channel);
    }
    return error / weight;
}

double cluster_points(struct histogram *histogram, int most, struct codebook *codebook)
{
    split_all(histogram, most, codebook);
    double error = 0;
    for (int round = 0; round < REFINEMENTS; round++)
        error = refine(histogram, codebook);
    return sqrt(fmax(error, 0));
}
