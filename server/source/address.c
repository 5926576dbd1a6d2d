#include "server/source/address.h"

#include <netinet/in.h>
#include <stdint.h>
#include <string.h>

enum { PUBLIC = -1, PRIVATE = -2, METADATA = -3 };

/* The first range that matches decides. */
struct address_range {
    uint8_t prefix[12];
    int bits;
    int verdict; /* PUBLIC, PRIVATE, METADATA, or the offset of the IPv4 address that decides. */
};

static const struct address_range ipv4_ranges[] = {
    {{0}, 8, PRIVATE},                    /* This network. */
    {{10}, 8, PRIVATE},                   /* Private. */
    {{100, 100, 100, 200}, 32, METADATA}, /* Alibaba Cloud's metadata service. */
    {{100, 64}, 10, PRIVATE},             /* Carrier-grade NAT. */
    {{127}, 8, PRIVATE},                  /* Loopback. */
    {{168, 63, 129, 16}, 32, METADATA},   /* Azure's host agent. */
    {{169, 254}, 16, METADATA},           /* Link-local, with the clouds' metadata services. */
    {{172, 16}, 12, PRIVATE},             /* Private. */
    {{192, 0, 0, 192}, 32, METADATA},     /* Oracle Cloud's metadata service. */
    {{192, 0, 0}, 24, PRIVATE},           /* Protocol assignments. */
    {{192, 0, 2}, 24, PRIVATE},           /* Documentation. */
    {{192, 88, 99}, 24, PRIVATE},         /* 6to4 relays. */
    {{192, 168}, 16, PRIVATE},            /* Private. */
    {{198, 18}, 15, PRIVATE},             /* Benchmarking. */
    {{198, 51, 100}, 24, PRIVATE},        /* Documentation. */
    {{203, 0, 113}, 24, PRIVATE},         /* Documentation. */
    {{224}, 3, PRIVATE},                  /* Multicast, reserved and broadcast. */
    {{0}, 0, PUBLIC},
};

static const struct address_range ipv6_ranges[] = {
    {{[10] = 0xff, 0xff}, 96, 12},            /* IPv4-mapped. */
    {{0x00, 0x64, 0xff, 0x9b}, 96, 12},       /* NAT64. */
    {{0x20, 0x02}, 16, 2},                    /* 6to4. */
    {{0x20, 0x01}, 23, PRIVATE},              /* Protocol assignments, with Teredo. */
    {{0x20, 0x01, 0x0d, 0xb8}, 32, PRIVATE},  /* Documentation. */
    {{0x3f, 0xff}, 20, PRIVATE},              /* Documentation. */
    {{0xfd, 0x00, 0x0e, 0xc2}, 32, METADATA}, /* Amazon's instance services. */
    {{0xfd, 0x20, 0x00, 0xce}, 96, METADATA}, /* Google's metadata service. */
    {{0xfe, 0x80}, 10, METADATA},             /* Link-local. */
    {{0x20}, 3, PUBLIC},                      /* Global unicast. */
    {{0}, 0, PRIVATE},
};

static bool is_within(const uint8_t *address, const struct address_range *range)
{
    int whole = range->bits / 8, rest = range->bits % 8;
    return memcmp(address, range->prefix, (size_t)whole) == 0 &&
           (!rest || (address[whole] ^ range->prefix[whole]) >> (8 - rest) == 0);
}

static int judge_in(const uint8_t *address, const struct address_range *range)
{
    while (!is_within(address, range))
        range++;
    return range->verdict >= 0 ? judge_in(address + range->verdict, ipv4_ranges) : range->verdict;
}

static int judge(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return judge_in((const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr, ipv4_ranges);
    if (address->sa_family == AF_INET6)
        return judge_in(((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr, ipv6_ranges);
    return PRIVATE;
}

bool address_is_public(const struct sockaddr *address)
{
    return judge(address) == PUBLIC;
}

bool address_is_metadata(const struct sockaddr *address)
{
    return judge(address) == METADATA;
}
