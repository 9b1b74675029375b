# Prometheus alert rules for madrigald --metrics. Each alert about a port is joined with
# madrigal_port_info, so that it names both ends of the cable.
groups:
  - name: madrigal
    rules:
      - alert: InfinibandLinkDown
        expr: (madrigal_port_up == 0) * on (instance, guid, port) group_left (description, peer_description, peer_port) madrigal_port_info{type="switch"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.description }} port {{ $labels.port }} is down; it led to {{ $labels.peer_description }} port {{ $labels.peer_port }}"
      - alert: InfinibandLinkFlapping
        expr: (increase(madrigal_port_flaps_total[1h]) > 3) * on (instance, guid, port) group_left (description, peer_description, peer_port) madrigal_port_info{type="switch"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.description }} port {{ $labels.port }}, to {{ $labels.peer_description }} port {{ $labels.peer_port }}, keeps going down"
      - alert: InfinibandLinkDegraded
        expr: (madrigal_port_degraded == 1) * on (instance, guid, port) group_left (description, peer_description, peer_port, rate) madrigal_port_info{type="switch"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.description }} port {{ $labels.port }}, to {{ $labels.peer_description }} port {{ $labels.peer_port }}, runs at only {{ $labels.rate }}"
      - alert: InfinibandLinkErrors
        expr: (increase(madrigal_port_symbol_errors_total[1h]) > 120 or increase(madrigal_port_receive_errors_total[1h]) > 10) * on (instance, guid, port) group_left (description, peer_description, peer_port) madrigal_port_info
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.description }} port {{ $labels.port }} receives damaged data from {{ $labels.peer_description }} port {{ $labels.peer_port }}"
      - alert: InfinibandCounterSaturated
        expr: madrigal_port_saturated * on (instance, guid, port) group_left (description) madrigal_port_info
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.description }} port {{ $labels.port }} is full, and counts no more until it is cleared"
      - alert: InfinibandNodesDoNotAnswer
        expr: madrigal_discovery_gaps > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Part of the subnet does not answer; 'madrigal check' names it"
      - alert: MadrigalSweepsFail
        expr: increase(madrigal_sweep_failures_total[10m]) > 0 and increase(madrigal_sweep_failures_total[10m]) >= increase(madrigal_sweeps_total[10m])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "madrigald cannot sweep the {{ $labels.sweep }}; its log says why"
