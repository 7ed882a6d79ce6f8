/* The hardware and IP addresses of network interfaces, as ioctl and netlink report them. Loopback
 * addresses stay as they are. */
#include "trace/tracee.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <unistd.h>

constexpr size_t HARDWARE_ADDRESS_SIZE = 6;

static void leave_ioctl(Tracer *tracer, Thread *thread)
{
    struct ifreq request;
    if (thread->result != 0 || !tracee_read(thread, thread->arguments[2], &request, sizeof request))
        return;
    unsigned char *data = (unsigned char *)request.ifr_addr.sa_data;
    constexpr size_t IP_OFFSET = sizeof(in_port_t);
    if ((uint32_t)thread->arguments[1] == SIOCGIFADDR)
        data[IP_OFFSET + 3] ^=
            data[IP_OFFSET] == IN_LOOPBACKNET ? 0 : tracer->controls.address_mask;
    else if (request.ifr_hwaddr.sa_family != ARPHRD_LOOPBACK)
        data[HARDWARE_ADDRESS_SIZE - 1] ^= tracer->controls.address_mask;
    tracee_write(thread, thread->arguments[2], &request, sizeof request);
}

static SyscallAction enter_socket(Tracer *, Thread *thread)
{
    thread->process->uses_netlink = true;
    return SYSCALL_CONTINUE;
}

/* IFLA_ADDRESS equals IFA_ADDRESS, and IFA_LOCAL is one greater. */
static void mask_attributes(struct nlmsghdr *message, size_t header_size, unsigned max_type,
                            uint8_t mask)
{
    for (size_t offset = NLMSG_SPACE(header_size);
         offset + sizeof(struct rtattr) <= message->nlmsg_len;) {
        unsigned char *bytes = (unsigned char *)message + offset;
        const struct rtattr *attribute = (const struct rtattr *)bytes;
        if (attribute->rta_len < sizeof *attribute ||
            offset + attribute->rta_len > message->nlmsg_len)
            return;
        if (attribute->rta_type >= IFA_ADDRESS && attribute->rta_type <= max_type &&
            attribute->rta_len > sizeof *attribute)
            bytes[attribute->rta_len - 1] ^= mask;
        offset += RTA_ALIGN(attribute->rta_len);
    }
}

static void mask_messages(unsigned char *buffer, size_t size, uint8_t mask)
{
    for (size_t offset = 0; offset + NLMSG_SPACE(sizeof(struct ifinfomsg)) <= size;) {
        struct nlmsghdr *message = (struct nlmsghdr *)(buffer + offset);
        if (message->nlmsg_len < sizeof *message || message->nlmsg_len > size - offset)
            return;
        if (message->nlmsg_type == RTM_NEWLINK &&
            ((struct ifinfomsg *)NLMSG_DATA(message))->ifi_type != ARPHRD_LOOPBACK)
            mask_attributes(message, sizeof(struct ifinfomsg), IFLA_ADDRESS, mask);
        if (message->nlmsg_type == RTM_NEWADDR &&
            ((struct ifaddrmsg *)NLMSG_DATA(message))->ifa_scope != RT_SCOPE_HOST)
            mask_attributes(message, sizeof(struct ifaddrmsg), IFA_LOCAL, mask);
        offset += NLMSG_ALIGN(message->nlmsg_len);
    }
}

static SyscallAction enter_receive(Tracer *, Thread *thread)
{
    if (!thread->process->uses_netlink)
        return SYSCALL_CONTINUE;
    const int fd = tracee_duplicate_fd(thread->process, (int)thread->arguments[0]);
    int domain = AF_UNSPEC;
    if (fd >= 0) {
        getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
        close(fd);
    }
    return domain == AF_NETLINK ? SYSCALL_TRACE_EXIT : SYSCALL_CONTINUE;
}

static void leave_receive(Tracer *tracer, Thread *thread)
{
    struct iovec vector = {(void *)thread->arguments[1], thread->arguments[2]};
    struct msghdr header;
    if (thread->result <= 0 ||
        (thread->number == SCMP_SYS(recvmsg) &&
         !(tracee_read(thread, thread->arguments[1], &header, sizeof header) &&
           tracee_read(thread, (uintptr_t)header.msg_iov, &vector, sizeof vector))))
        return;
    const size_t size = MIN((size_t)thread->result, vector.iov_len);
    g_autofree unsigned char *buffer = g_malloc(size);
    if (size == 0 || !tracee_read(thread, (uintptr_t)vector.iov_base, buffer, size))
        return;
    mask_messages(buffer, size, tracer->controls.address_mask);
    tracee_write(thread, (uintptr_t)vector.iov_base, buffer, size);
}

const Hook interface_hooks[] = {
    {SCMP_SYS(ioctl), hook_trace_exit, leave_ioctl, .condition = {INT_EQUALS(1, SIOCGIFHWADDR)}},
    {SCMP_SYS(ioctl), hook_trace_exit, leave_ioctl, .condition = {INT_EQUALS(1, SIOCGIFADDR)}},
    {SCMP_SYS(socket), enter_socket, .condition = {INT_EQUALS(0, AF_NETLINK)}},
    {SCMP_SYS(recvmsg), enter_receive, .leave = leave_receive},
    {SCMP_SYS(recvfrom), enter_receive, .leave = leave_receive},
    {},
};
