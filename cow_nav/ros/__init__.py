"""The nodes: they convert messages, call the core and publish. Only this imports rclpy."""
